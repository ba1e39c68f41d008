// The part of a new file that every system has alike.
#include "os/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void etf_new_file_open_temporary(etf_new_file *file) {
  const size_t size_bytes = strlen(file->path) + 48;
  char *path = malloc(size_bytes);
  int created = -1;
  for (unsigned attempt = 0; path && attempt < 1000; attempt++) {
    snprintf(path, size_bytes, "%s.%ld-%u.part", file->path, (long)getpid(), attempt);
    if ((created = etf_file_create(path, &(etf_file_id){0})) >= 0 || errno != EEXIST)
      break;
  }
  if (created < 0) {
    free(path);
    return;
  }
  file->temporary_path = path;
  if (!(file->file = fdopen(created, "wb")))
    etf_file_close(created);
}

etf_status etf_new_file_finish(etf_new_file *file, etf_status status) {
  const bool failed = file->file && ferror(file->file) != 0;
  if (file->file && (fclose(file->file) != 0 || failed) && status == ETF_OK)
    status = ETF_ERROR_IO;
  if (status == ETF_OK && file->path && !etf_file_replace(file->temporary_path, file->path))
    status = ETF_ERROR_IO;
  const int cause = errno;
  if (status != ETF_OK && file->temporary_path)
    etf_file_remove(file->temporary_path);
  free(file->path);
  free(file->temporary_path);
  *file = (etf_new_file){0};
  errno = cause;
  return status;
}
