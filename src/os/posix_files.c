// Writing files on any POSIX system.
#include "os/files.h"

#include "os/kept_files.h"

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

static bool take_facts(int result, const struct stat *info, etf_file_facts *facts) {
  *facts = (etf_file_facts){0};
  if (result == 0)
    *facts = (etf_file_facts){{(uint64_t)info->st_dev, info->st_ino},
                              (uint64_t)info->st_size,
                              S_ISREG(info->st_mode),
                              S_ISFIFO(info->st_mode)};
  return result == 0;
}

bool etf_path_describe(const char *path, etf_file_facts *facts) {
  struct stat info;
  return take_facts(stat(path, &info), &info, facts);
}

bool etf_file_describe(int file, etf_file_facts *facts) {
  struct stat info;
  return take_facts(fstat(file, &info), &info, facts);
}

const char *etf_path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool etf_folder_create(const char *path) {
  return mkdir(path, 0777) == 0;
}

int etf_file_open_to_read(const char *path) {
  return open(path, O_RDONLY | O_CLOEXEC);
}

int etf_file_open_emptied(const char *path) {
  return open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

int64_t etf_file_read_at(int file, void *data, size_t size_bytes, uint64_t offset) {
  return pread(file, data, size_bytes, (off_t)offset);
}

static int open_with_id(const char *path, int flags, etf_file_id *id) {
  const int file = open(path, O_RDWR | O_CLOEXEC | flags, 0666);
  etf_file_facts facts = {0};
  if (file >= 0)
    etf_file_describe(file, &facts);
  *id = facts.id;
  return file;
}

int etf_file_create(const char *path, etf_file_id *id) {
  const int file = open_with_id(path, O_CREAT | O_EXCL, id);
  if (file >= 0)
    etf_kept_files_add(path, *id);
  return file;
}

int etf_file_reopen(const char *path, etf_file_id id) {
  etf_file_id found;
  const int file = open_with_id(path, 0, &found);
  if (file < 0)
    return etf_kept_files_open(id);
  if (etf_same_file(found, id))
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

bool etf_file_replace(const char *from, const char *to) {
  return rename(from, to) == 0;
}
