// Parsing a command's arguments. Unlike the library, this prints and exits.
#ifndef ETF_TERMINAL_COMMAND_LINE_H
#define ETF_TERMINAL_COMMAND_LINE_H

#include "options/option.h"

ETF_BEGIN_DECLS

enum { ETF_EXIT_OK = 0, ETF_EXIT_FINDING = 1, ETF_EXIT_BAD_INPUT = 2, ETF_EXIT_UNDECIDED = 3 };

typedef struct etf_given_option {
  const etf_option *option;
  const char *text; // "1" for a switch.
} etf_given_option;

typedef struct etf_arguments {
  const char **operands;   // Ends with null.
  etf_given_option *given; // Only the last use of an option, unless it repeats.
  size_t operand_count, given_count;
} etf_arguments;

// Options that fill in the struct at `offset` of a command's flags.
typedef struct etf_option_group {
  const etf_option *options;
  size_t offset;
} etf_option_group;

typedef struct etf_command {
  const char *name, *summary, *operands, *details, *examples;
  etf_option_group groups[6];
  const void *defaults; // The command's own struct of flags. `run` gets a filled-in copy.
  size_t flags_bytes;
  size_t min_operands, max_operands;
  bool ends_at_operand;                 // The first operand starts another program's command line.
  const struct etf_command *other_form; // Its help follows this one's.
  int (*run)(void *flags, const etf_arguments *arguments);
} etf_command;

#define ETF_DEFAULT_FLAGS(type, ...)                                                               \
  .defaults = &(const type){__VA_ARGS__}, .flags_bytes = sizeof(type)

// Parses `words`, of which the first is the command's name, and runs it or shows its help.
int etf_command_main(const etf_command *command, int count, char **words);

// Both print "etfast: " and the message as plain text. The second exits with ETF_EXIT_BAD_INPUT.
__attribute__((format(printf, 1, 2))) void etf_warn(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void etf_die(const char *format, ...);

// Dies with the message unless `status` is ETF_OK.
void etf_require(etf_status status, const etf_error *error);

ETF_END_DECLS

#endif
