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

// Runs a program to its end, and writes its standard output to `output`. It returns the program's
// wait status, or -1 with errno set. Windows does not have these two.
int etf_command_capture(const char *const *words, etf_stream output);
// Sends that program an interrupt. A signal handler may call it.
void etf_command_interrupt_child(void);

// The same for a script, which the user's Python runs without the current folder's modules.
void etf_command_capture_python(const char *script, etf_stream output);

// A program that this one talks to through its standard streams. Windows does not have these three.
typedef struct etf_dialogue {
  FILE *to, *from;
  int process;
} etf_dialogue;

// False, with errno set, if it cannot be started.
bool etf_dialogue_start(etf_dialogue *dialogue, const char *const *words);
// Closes the streams that are not null, and returns the wait status.
int etf_dialogue_end(etf_dialogue *dialogue);
const char *etf_command_python(void);

// The path for a page in a folder that only this user can read. free() releases it.
char *etf_command_temporary_page(void);
// Starts the user's browser, and does not wait for it to close. False if that failed.
bool etf_command_open_in_browser(const char *path);

// A closed pipe or a limit on file sizes then comes back as an error of the write.
void etf_command_survive_failed_writes(void);

// For an interrupt that the command does not catch or ignore. It is called in a signal handler.
void etf_command_before_ending(void (*clean_up)(void));

// For a read past the end of a mapped file that was cut short. It must not return.
void etf_command_on_cut_mapping(void (*end)(void));

#endif
