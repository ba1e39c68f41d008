// File helpers, and the ways to write a dump that need a heap or a file system.
#include "host/files.h"

#include "write/dump.h"

#include <etfast/host.h>
#include <etfast/writer.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

static etf_status write_to_stdio(void *file, const void *data, size_t size_bytes) {
  return fwrite(data, 1, size_bytes, file) == size_bytes ? ETF_OK : ETF_ERROR_IO;
}

etf_stream etf_stdio_stream(void *file) {
  return (etf_stream){write_to_stdio, file};
}

etf_status etf_write_file(etf_recorder *recorder, const char *path) {
  size_t size_bytes;
  etf_new_file file;
  etf_status status = path ? etf_etdump_size(recorder, &size_bytes) : ETF_ERROR_ARGUMENT;
  if (status == ETF_OK)
    status = etf_file_size_allowed(size_bytes) ? etf_new_file_open(&file, path) : ETF_ERROR_IO;
  if (status != ETF_OK)
    return status;
  const etf_stream stream = etf_stdio_stream(file.file);
  return etf_new_file_finish(&file, etf_write_etdump(recorder, &stream));
}

// Faulting fresh pages in one by one would take longer than writing the dump does.
static void prefault(void *memory, size_t size_bytes) {
#ifdef MADV_POPULATE_WRITE
  const size_t grain = 64 << 10, skipped = (0 - (uintptr_t)memory) % grain;
  if (size_bytes > 16 * grain)
    madvise((uint8_t *)memory + skipped, (size_bytes - skipped) / grain * grain,
            MADV_POPULATE_WRITE);
#else
  (void)memory;
  (void)size_bytes;
#endif
}

etf_status etf_write_alloc(etf_recorder *recorder, void **dump, size_t *size_bytes) {
  etf_view view;
  etf_dump_plan plan;
  *dump = NULL;
  *size_bytes = 0;
  etf_status status = etf_view_take(recorder, &view);
  if (status != ETF_OK || (status = etf_dump_lay_out(&plan, &view, 1)) != ETF_OK)
    return status;
  if (!(*dump = malloc(plan.size_bytes)))
    return ETF_ERROR_MEMORY;
  prefault(*dump, plan.size_bytes);
  etf_dump_to_memory(&plan, *dump);
  *size_bytes = plan.size_bytes;
  return ETF_OK;
}
