// What a command's tables tell a person.
#ifndef ETF_TERMINAL_HELP_H
#define ETF_TERMINAL_HELP_H

#include "terminal/command_line.h"

// The options of all its groups, counted from 0; then null.
const etf_option *etf_command_option(const etf_command *command, size_t index);

// It has the short form -o.
bool etf_is_output_option(const etf_option *option);

void etf_command_show_help(const etf_command *command);

// Finds which of the names that are offered to it a mistyped word was meant to be.
typedef struct etf_guess {
  const char *word;
  size_t length;
  const char *name; // Null while none comes near.
  size_t edits;
} etf_guess;

void etf_guess_offer(etf_guess *guess, const char *name);

// `shell` is "bash" or "zsh". It dies of any other.
void etf_show_completions(const char *shell, const etf_command *const *commands, size_t count);

#endif
