// Writing files on any POSIX system.
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool etf_file_size_allowed(uint64_t size_bytes) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
      size_bytes <= limit.rlim_cur)
    return true;
  errno = EFBIG;
  return false;
}

etf_status etf_file_write_at(int file, const void *data, size_t size_bytes, uint64_t offset) {
  if (!etf_file_size_allowed(offset + size_bytes))
    return ETF_ERROR_IO;
  for (size_t done = 0; done < size_bytes;) {
    ssize_t written =
        pwrite(file, (const uint8_t *)data + done, size_bytes - done, (off_t)(offset + done));
    if (written > 0)
      done += (size_t)written;
    else if (written == 0 || errno != EINTR)
      return ETF_ERROR_IO;
  }
  return ETF_OK;
}

static FILE *open_temporary(etf_new_file *file) {
  size_t size = strlen(file->path) + 48;
  if (!(file->temporary_path = malloc(size)))
    return NULL;
  for (unsigned attempt = 0; attempt < 1000; attempt++) {
    snprintf(file->temporary_path, size, "%s.%ld-%u.part", file->path, (long)getpid(), attempt);
    FILE *opened = fopen(file->temporary_path, "wbxe");
    if (opened || errno != EEXIST)
      return opened;
  }
  return NULL;
}

etf_status etf_new_file_open(etf_new_file *file, const char *path) {
  *file = (etf_new_file){0};
  struct stat existing;
  bool exists = stat(path, &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode))
    file->file = fopen(path, "wbe");
  else if ((!exists || access(path, W_OK) == 0) &&
           (file->path = exists ? realpath(path, NULL) : strdup(path)))
    file->file = open_temporary(file);
  if (file->file) {
    if (exists && file->path)
      fchmod(fileno(file->file), existing.st_mode & 0777);
    return ETF_OK;
  }
  int cause = errno;
  free(file->path);
  free(file->temporary_path);
  *file = (etf_new_file){0};
  errno = cause;
  return cause == ENOMEM ? ETF_ERROR_MEMORY : ETF_ERROR_IO;
}

etf_status etf_new_file_finish(etf_new_file *file, etf_status status) {
  bool failed = ferror(file->file) != 0;
  if ((fclose(file->file) != 0 || failed) && status == ETF_OK)
    status = ETF_ERROR_IO;
  if (status == ETF_OK && file->path && rename(file->temporary_path, file->path) != 0)
    status = ETF_ERROR_IO;
  int cause = errno;
  if (status != ETF_OK && file->path)
    unlink(file->temporary_path);
  free(file->path);
  free(file->temporary_path);
  *file = (etf_new_file){0};
  errno = cause;
  return status;
}
