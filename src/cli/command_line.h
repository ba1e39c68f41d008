// Parsing a command's arguments. Unlike the library, this prints and exits.
#ifndef ETF_CLI_COMMAND_LINE_H
#define ETF_CLI_COMMAND_LINE_H

#include "options/recording.h"

ETF_BEGIN_DECLS

enum { ETF_EXIT_OK = 0, ETF_EXIT_FINDING = 1, ETF_EXIT_BAD_INPUT = 2 };

typedef struct etf_arguments etf_arguments;

typedef struct etf_command {
  const char *name, *summary, *operands, *details, *examples;
  const etf_option *options[3]; // Lists that each end with a zeroed entry.
  size_t min_operands, max_operands;
  bool ends_at_operand; // The first operand starts another program's command line.
  int (*run)(const etf_arguments *arguments);
} etf_command;

typedef struct etf_given_option {
  const char *flag, *value;
} etf_given_option;

struct etf_arguments {
  const char **operands; // Ends with null.
  etf_given_option *given;
  size_t operand_count, given_count;
};

// Parses `words`, which follow the command's name, and runs it or shows its help.
int etf_command_main(const etf_command *command, int count, char **words);

// The option's last value; "1" for a switch; null if it was not given.
const char *etf_argument(const etf_arguments *arguments, const char *flag);
uint64_t etf_count_argument(const etf_arguments *arguments, const char *flag, uint64_t otherwise);
double etf_number_argument(const etf_arguments *arguments, const char *flag, const char *unit,
                           double otherwise);

// The value's place among `choices`, which are separated by '|'; 0 if it was not given.
int etf_choice_argument(const etf_arguments *arguments, const char *flag, const char *choices);

void etf_recording_arguments(const etf_arguments *arguments, etf_recording *recording);

// Both print "etfast: " and the message as plain text. The second exits with ETF_EXIT_BAD_INPUT.
__attribute__((format(printf, 1, 2))) void etf_warn(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void etf_die(const char *format, ...);

// Dies with the message unless `status` is ETF_OK.
void etf_require(etf_status status, const etf_error *error);

ETF_END_DECLS

#endif
