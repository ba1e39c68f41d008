// Finds the folder that `etfast record` shares with its program.
#ifndef ETF_STAND_IN_SHARED_FOLDER_H
#define ETF_STAND_IN_SHARED_FOLDER_H

#include <limits.h>
#include <stdbool.h>

// A path by which this process can now reach that name in it. False without one.
bool etf_shared_path(const char *name, char path[PATH_MAX]);

#endif
