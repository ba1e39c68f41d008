// Writing files on any POSIX system.
#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_with_id(const char *path, int flags, etf_file_id *id) {
  const int file = open(path, O_RDWR | O_CLOEXEC | flags, 0666);
  struct stat info = {0};
  if (file >= 0)
    fstat(file, &info);
  *id = (etf_file_id){(uint64_t)info.st_dev, info.st_ino};
  return file;
}

int etf_file_create(const char *path, etf_file_id *id) {
  return open_with_id(path, O_CREAT | O_EXCL, id);
}

int etf_file_reopen(const char *path, etf_file_id id) {
  etf_file_id found;
  const int file = open_with_id(path, 0, &found);
  if (file < 0 || etf_same_file(found, id))
    return file;
  close(file);
  errno = ESTALE;
  return -1;
}

void etf_file_cut(int file, uint64_t size_bytes) {
  const int cause = errno;
  if (ftruncate(file, (off_t)size_bytes) != 0)
    errno = cause;
}

void etf_file_close(int file) {
  const int cause = errno;
  close(file);
  errno = cause;
}

void etf_file_remove(const char *path) {
  const int cause = errno;
  unlink(path);
  errno = cause;
}

etf_status etf_list_beside(const char *path, etf_status (*visit)(void *context, const char *name),
                           void *context) {
  char *copy = strdup(path);
  if (!copy)
    return ETF_ERROR_MEMORY;
  DIR *folder = opendir(dirname(copy));
  free(copy);
  if (!folder)
    return errno == ENOMEM ? ETF_ERROR_MEMORY : ETF_OK;
  etf_status status = ETF_OK;
  for (const struct dirent *entry; status == ETF_OK && (entry = readdir(folder));)
    status = visit(context, entry->d_name);
  closedir(folder);
  return status;
}

char *etf_absolute_path(const char *path) {
  if (path[0] == '/')
    return strdup(path);
  char folder[PATH_MAX];
  if (!getcwd(folder, sizeof folder))
    return NULL;
  const size_t size_bytes = strlen(folder) + strlen(path) + sizeof "/";
  char *whole = malloc(size_bytes);
  if (whole)
    snprintf(whole, size_bytes, "%s/%s", folder, path);
  return whole;
}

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
