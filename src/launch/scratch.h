// The folder in which `etfast record` and its program meet. Failures end the command.
#ifndef ETF_LAUNCH_SCRATCH_H
#define ETF_LAUNCH_SCRATCH_H

#include <etfast/types.h>

#include <limits.h>

typedef struct etf_scratch {
  char folder[PATH_MAX];
  char logs[PATH_MAX + 16];   // Their name, unless the user gives one.
  char shared[PATH_MAX + 16]; // The folder of ETF_FOLDER_VARIABLE, and what is in it.
  char notes[PATH_MAX + 32], tally[PATH_MAX + 32], refuge[PATH_MAX + 32];
} etf_scratch;

// Makes it beside that file, or else in the temporary folder, and tells the program of it.
void etf_scratch_make(etf_scratch *scratch, const char *beside);

// Moves the logs in the refuge to the next free members of `logs`. False if one had to stay.
bool etf_scratch_adopt_logs(const etf_scratch *scratch, const char *logs);

void etf_scratch_remove_logs(const etf_scratch *scratch);

// If nothing is left in it.
void etf_scratch_remove(const etf_scratch *scratch);

// Sets a variable to the absolute path, since the program may change its folder.
void etf_export_path(const char *variable, const char *path);

#endif
