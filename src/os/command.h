// Streams and signals, which only a command may touch. The library has none of this.
#ifndef ETF_OS_COMMAND_H
#define ETF_OS_COMMAND_H

#include <etfast/types.h>

#include <stdio.h>

// The standard streams then carry bytes as they are, and text is UTF-8 whatever the user's locale.
void etf_command_prepare_streams(void);

// The columns that a printable character takes in a terminal.
size_t etf_command_columns_of(uint32_t character);

// The width of the terminal on standard output; 0 if that is none.
size_t etf_command_terminal_columns(void);

void etf_command_set_variable(const char *name, const char *value);

// Runs a script with the user's Python, apart from the current folder's modules. It gives the
// script's output, for pclose; or null.
FILE *etf_command_start_python(const char *script);

// A closed pipe or a limit on file sizes then comes back as an error of the write.
void etf_command_survive_failed_writes(void);

// For an interrupt that the command does not catch or ignore. It is called in a signal handler.
void etf_command_before_ending(void (*clean_up)(void));

// For a read past the end of a mapped file that was cut short. It must not return.
void etf_command_on_cut_mapping(void (*end)(void));

// Nothing of the user's passes through the shell: the script is in a variable.
#define ETF_SCRIPT_VARIABLE "ETFAST_SCRIPT"
#define ETF_PYTHON_ARGUMENTS " -I -S -c \"import os; exec(os.environ['" ETF_SCRIPT_VARIABLE "'])\""

#endif
