// A process that gives up root can no longer open the files that it has made. So while it is root,
// it may keep them open, which etf_file_reopen then falls back on. Not for Windows.
#ifndef ETF_OS_KEPT_FILES_H
#define ETF_OS_KEPT_FILES_H

#include "os/files.h"

// A program is least likely to want descriptors from this number on for itself.
enum { ETF_FIRST_SPARE_DESCRIPTOR = 256 };

// From now on, etf_file_create keeps up to 64 files, in less than 1% of the process's descriptors.
void etf_kept_files_enable(void);

void etf_kept_files_add(const char *path, etf_file_id id);

// A new descriptor for the file, or -1. It leaves errno as it is.
int etf_kept_files_open(etf_file_id id);

#endif
