// A command's default output: one screen, which ends with the next command to type.
#ifndef ETF_CLI_SCREEN_H
#define ETF_CLI_SCREEN_H

#include "base/printer.h"
#include "terminal/command_line.h"

enum { ETF_SCREEN_TABLE_ROWS = 12 };

// Prints a result, with up to `top` rows in each table.
typedef void etf_screen_view(etf_printer *out, const void *result, uint64_t top);

// The words of an etfast command, quoted for a shell. A zeroed one is empty.
typedef struct etf_next_command {
  etf_printer words; // Each ends with a zero.
} etf_next_command;

void etf_next_add_word(etf_next_command *next, const char *word);
void etf_next_add_path(etf_next_command *next, const char *path);
void etf_next_add_option(etf_next_command *next, const etf_given_option *given);
// The command as the user gave it.
void etf_next_repeat(etf_next_command *next, const char *name, const etf_arguments *arguments);

// Shortens the tables until all fits 80 columns by 30 lines. It frees `next`.
void etf_print_screen(etf_printer *out, etf_screen_view *view, const void *result,
                      etf_next_command *next);

#define ETF_VERBOSE_OPTION(flags, field, help)                                                     \
  {"--verbose", NULL, help, &etf_switch_type, offsetof(flags, field)}

#endif
