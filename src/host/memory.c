// Growing memory and the mapped log file.
#include "host/memory.h"

#include "host/files.h"

#include <etfast/host.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  GRAIN_BYTES = 64 << 10, // A multiple of every page size in use.
  STEP_BYTES = 256 << 10,
  TOUCH_STRIDE_BYTES = 4096,
  // Of a limited address space, the host keeps the rest.
  ADDRESS_SPACE_SHARE = 16
};

static size_t default_reservation(void) {
  size_t size_bytes = sizeof(void *) >= 8 ? ETF_MAX_LOG_BYTES : ETF_MAX_LOG_BYTES / 8;
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / ADDRESS_SPACE_SHARE < size_bytes)
    size_bytes = ETF_ALIGN((size_t)(limit.rlim_cur / ADDRESS_SPACE_SHARE) + 1, GRAIN_BYTES);
  return size_bytes;
}

static bool allow_writes(etf_detail_host *host, size_t begin, size_t end) {
  begin = begin / GRAIN_BYTES * GRAIN_BYTES;
  return host->mapped_file ||
         mprotect((uint8_t *)host->mapping + begin, end - begin, PROT_READ | PROT_WRITE) == 0;
}

etf_status etf_memory_reserve(etf_detail_host *host, size_t limit_bytes) {
  size_t size_bytes = limit_bytes ? ETF_MIN(limit_bytes, ETF_MAX_LOG_BYTES) : default_reservation();
  void *mapping;
  while ((mapping = mmap(NULL, size_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) ==
         MAP_FAILED) {
    if (limit_bytes || size_bytes <= STEP_BYTES)
      return ETF_ERROR_MEMORY;
    size_bytes /= 2;
  }
  host->mapping = mapping;
  host->mapping_bytes = size_bytes;
  host->unlimited = !limit_bytes;
  host->writable = host->names_writable = (uint32_t)ETF_MIN(size_bytes, GRAIN_BYTES);
  if (allow_writes(host, 0, host->writable) &&
      allow_writes(host, size_bytes - host->names_writable, size_bytes))
    return ETF_OK;
  etf_memory_release(host);
  return ETF_ERROR_MEMORY;
}

// Real blocks, not a hole: a store to a page that the disk has no room for would be a SIGBUS.
static bool preallocate(int file, size_t size_bytes) {
  if (!etf_file_size_allowed(size_bytes))
    return false;
#ifdef __linux__
  errno = posix_fallocate(file, 0, (off_t)size_bytes);
  if (errno != EOPNOTSUPP && errno != EINVAL)
    return errno == 0;
#endif
  static const uint8_t zeros[4096];
  for (size_t at = 0; at < size_bytes; at += sizeof zeros)
    if (etf_file_write_at(file, zeros, ETF_MIN(sizeof zeros, size_bytes - at), at) != ETF_OK)
      return false;
  return true;
}

etf_status etf_memory_map_file(etf_detail_host *host, const char *path, size_t size_bytes) {
  size_bytes = ETF_MIN(size_bytes, ETF_MAX_LOG_BYTES);
  int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0)
    return errno == EEXIST ? ETF_ERROR_EXISTS : ETF_ERROR_IO;
  void *mapping = preallocate(file, size_bytes)
                      ? mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
  int cause = errno;
  close(file);
  if (mapping == MAP_FAILED) {
    unlink(path);
    errno = cause;
    return ETF_ERROR_IO;
  }
  host->mapping = mapping;
  host->mapping_bytes = size_bytes;
  host->mapped_file = true;
  host->writable = host->names_writable = (uint32_t)ETF_MIN(size_bytes, GRAIN_BYTES);
  return ETF_OK;
}

void etf_memory_release(etf_detail_host *host) {
  if (host->mapping)
    munmap(host->mapping, host->mapping_bytes);
  host->mapping = NULL;
}

static void touch(const etf_detail_host *host, uint32_t begin, uint32_t end) {
  uint8_t *mapping = host->mapping;
#ifdef MADV_POPULATE_WRITE
  if (madvise(mapping + begin, end - begin, MADV_POPULATE_WRITE) == 0)
    return;
#endif
  for (volatile uint8_t *page = mapping + begin; page < mapping + end; page += TOUCH_STRIDE_BYTES)
    *page = *page;
}

static bool obtain(etf_detail_host *host, size_t end) {
  if (end <= host->touched || host->touched == host->mapping_bytes)
    return true;
  end = ETF_MIN(ETF_ALIGN(end, STEP_BYTES), host->mapping_bytes);
  if (end > host->writable) {
    if (!allow_writes(host, host->writable, end))
      return false;
    host->writable = (uint32_t)end;
  }
  touch(host, host->touched, (uint32_t)end);
  host->touched = (uint32_t)end;
  return true;
}

bool etf_memory_grow_records(etf_recorder *recorder, uint32_t end) {
  return obtain(&recorder->host, end);
}

bool etf_memory_grow_names(etf_recorder *recorder, uint32_t names_bytes) {
  etf_detail_host *host = &recorder->host;
  // The log ends up to 7 bytes short of the mapping.
  size_t wanted = ETF_MIN(ETF_ALIGN((size_t)names_bytes + 8, GRAIN_BYTES), host->mapping_bytes);
  if (wanted <= host->names_writable)
    return true;
  if (!allow_writes(host, host->mapping_bytes - wanted, host->mapping_bytes))
    return false;
  host->names_writable = (uint32_t)wanted;
  return true;
}

// A ring without a memory limit slides through its addresses, and gives back what it has left.
static void release_evicted(etf_detail_host *host, const etf_log_header *log) {
  uint32_t front = ETF_ALIGN(log->ring_begin, (uint32_t)GRAIN_BYTES);
  if (log->cursor < host->last_cursor)
    host->touched = ETF_MIN(host->touched, front);
  host->last_cursor = log->cursor;
  if (log->cursor < log->tail)
    return;
  if (log->tail < host->released)
    host->released = 0;
  uint32_t begin = ETF_MAX(host->released, front), end = log->tail / STEP_BYTES * STEP_BYTES;
  if (end > begin) {
    host->released = end;
    madvise((uint8_t *)host->mapping + begin, end - begin, MADV_DONTNEED);
  }
}

void etf_memory_prepare(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  if (!host->mapping)
    return;
  if (host->unlimited && recorder->keep_last)
    release_evicted(host, recorder->log);
  // A failure here is no loss yet: the run may fit all the same.
  obtain(host, (size_t)recorder->log->cursor + 2 * (size_t)host->largest_run_bytes + GRAIN_BYTES);
}

etf_status etf_recorder_reserve(etf_recorder *recorder, size_t size_bytes) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  etf_log_settle(recorder);
  const etf_log_header *log = recorder->log;
  if (size_bytes > log->size_bytes - log->names_bytes - log->cursor)
    return ETF_ERROR_FULL;
  bool obtained = !recorder->host.mapping || obtain(&recorder->host, log->cursor + size_bytes);
  etf_log_refresh(recorder);
  return obtained ? ETF_OK : ETF_ERROR_MEMORY;
}
