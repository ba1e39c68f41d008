// Opening a new file on any POSIX system.
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A link such as /dev/stdout may lead to a file that the shell has opened for appending. Replacing
// or reopening that would erase it. Gives our descriptor for it, or -1.
static int descriptor_behind(const char *path, const struct stat *target) {
  enum { MAX_DESCRIPTOR = 255 };
  struct stat info;
  if (lstat(path, &info) != 0 || !S_ISLNK(info.st_mode))
    return -1;
  for (int file = STDOUT_FILENO; file <= MAX_DESCRIPTOR; file++)
    if (fstat(file, &info) == 0 && info.st_dev == target->st_dev && info.st_ino == target->st_ino &&
        (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY)
      return file;
  return -1;
}

static FILE *open_copy_of(int file) {
  const int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
  FILE *opened = copy >= 0 ? fdopen(copy, "wb") : NULL;
  if (copy >= 0 && !opened)
    etf_file_close(copy);
  return opened;
}

etf_status etf_new_file_open(etf_new_file *file, const char *path) {
  *file = (etf_new_file){0};
  struct stat existing;
  bool exists = stat(path, &existing) == 0;
  const int already_open = exists ? descriptor_behind(path, &existing) : -1;
  if (already_open >= 0)
    file->file = open_copy_of(already_open);
  else if (exists && !S_ISREG(existing.st_mode))
    file->file = fopen(path, "wbe");
  else if ((!exists || access(path, W_OK) == 0) &&
           (file->path = exists ? realpath(path, NULL) : strdup(path)))
    etf_new_file_open_temporary(file);
  if (!file->file)
    return etf_new_file_finish(file, errno == ENOMEM ? ETF_ERROR_MEMORY : ETF_ERROR_IO);
  if (exists && file->path)
    fchmod(fileno(file->file), existing.st_mode & 0777);
  return ETF_OK;
}
