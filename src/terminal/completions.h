// Scripts that let a shell complete commands, flags and their values.
#ifndef ETF_TERMINAL_COMPLETIONS_H
#define ETF_TERMINAL_COMPLETIONS_H

#include "terminal/command_line.h"

// `shell` is "bash" or "zsh". It dies of any other.
void etf_show_completions(const char *shell, const etf_command *const *commands, size_t count);

#endif
