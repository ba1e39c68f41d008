// Mapping memory on any POSIX system.
#include "os/memory.h"

#include "format/bytes.h"
#include "os/files.h"
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALLEST_PAGE_BYTES = 4096 };

uint64_t etf_pages_limit_bytes(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

void *etf_pages_reserve(size_t size_bytes) {
  void *memory = mmap(NULL, size_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

bool etf_pages_make_writable(void *memory, size_t size_bytes) {
  return mprotect(memory, size_bytes, PROT_READ | PROT_WRITE) == 0;
}

// Real blocks, not a hole: a store to a page that the disk has no room for would be a SIGBUS.
static bool preallocate(int file, size_t size_bytes) {
  if (!etf_file_size_allowed(size_bytes))
    return false;
  errno = etf_system_allocate_blocks(file, 0, size_bytes);
  if (errno != EOPNOTSUPP)
    return errno == 0;
  static const uint8_t zeros[SMALLEST_PAGE_BYTES];
  for (size_t at = 0; at < size_bytes; at += sizeof zeros)
    if (etf_file_write_at(file, zeros, ETF_MIN(sizeof zeros, size_bytes - at), at) != ETF_OK)
      return false;
  return true;
}

etf_status etf_pages_map_new_file(const char *path, size_t size_bytes, void **memory) {
  int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0)
    return errno == EEXIST ? ETF_ERROR_EXISTS : ETF_ERROR_IO;
  void *mapping = MAP_FAILED;
  if (preallocate(file, size_bytes))
    mapping = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  int cause = errno;
  close(file);
  if (mapping == MAP_FAILED) {
    unlink(path);
    errno = cause;
    return ETF_ERROR_IO;
  }
  *memory = mapping;
  return ETF_OK;
}

void etf_pages_touch(void *memory, size_t size_bytes) {
  if (etf_system_populate(memory, size_bytes))
    return;
  volatile uint8_t *bytes = memory;
  for (size_t at = 0; at < size_bytes; at += SMALLEST_PAGE_BYTES)
    bytes[at] = bytes[at];
}

void etf_pages_discard(void *memory, size_t size_bytes) {
  madvise(memory, size_bytes, MADV_DONTNEED);
}

void etf_pages_unmap(void *memory, size_t size_bytes) {
  munmap(memory, size_bytes);
}
