// Writing files without surprises: no SIGXFSZ, no short writes, no half-written result.
#ifndef ETF_OS_FILES_H
#define ETF_OS_FILES_H

#include <etfast/types.h>

#include <stdio.h>

ETF_BEGIN_DECLS

// False, with errno set, if a file of this size would get the process a SIGXFSZ.
bool etf_file_size_allowed(uint64_t size_bytes);

etf_status etf_file_write_at(int file, const void *data, size_t size_bytes, uint64_t offset);

// A file that is written beside its path and renamed onto it when whole. Devices and pipes are
// written directly.
typedef struct etf_new_file {
  FILE *file;
  char *path, *temporary_path;
} etf_new_file;

// On an error, errno holds the cause.
etf_status etf_new_file_open(etf_new_file *file, const char *path);

// Keeps the file if `status` is ETF_OK and every write worked, and removes it otherwise.
etf_status etf_new_file_finish(etf_new_file *file, etf_status status);

ETF_END_DECLS

#endif
