// Keeps a command from destroying a file, and from dying of one that is cut while it is mapped.
// Files are told apart by what they are, not by their names.
#ifndef ETF_TERMINAL_FILE_GUARD_H
#define ETF_TERMINAL_FILE_GUARD_H

#include "terminal/command_line.h"

// Takes note of the command's inputs, and checks each of its outputs against them and each other.
void etf_guard_arguments(const etf_command *command, const etf_arguments *arguments);

// Adds the files that a name stood for.
void etf_guard_trace(const etf_trace *trace);

// Dies if writing there would replace an input or a model.
void etf_guard_output(const char *path);

// Dies if an input has become shorter, so that what was read of it may be zeros.
void etf_guard_inputs_are_whole(void);

// A file to remove if the command ends, in any way, before the slot is set to null.
enum { ETF_UNFINISHED_FILES = 2 };
void etf_guard_unfinished(size_t slot, const char *path);

#endif
