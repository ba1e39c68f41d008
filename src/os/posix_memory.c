// Mapping memory on any POSIX system.
#include "os/memory.h"

#include "format/bytes.h"
#include "os/disk_share.h"
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALLEST_PAGE_BYTES = 4096 };

uint64_t etf_pages_limit_bytes(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static size_t page_bytes(void) {
  return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t into_page(const uint8_t *memory) {
  return (uintptr_t)memory % page_bytes();
}

uint8_t *etf_pages_map(size_t size_bytes) {
  void *memory = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

static uint8_t *remap(uint8_t *memory, size_t size_bytes, size_t new_size_bytes, int file,
                      uint64_t offset) {
  const size_t skipped = into_page(memory);
  uint8_t *moved = etf_system_remap(memory - skipped, skipped + size_bytes,
                                    skipped + new_size_bytes, file, offset - skipped);
  return moved ? moved + skipped : NULL;
}

uint8_t *etf_pages_grow(uint8_t *memory, size_t size_bytes, size_t new_size_bytes) {
  return remap(memory, size_bytes, new_size_bytes, -1, 0);
}

void etf_pages_touch(uint8_t *memory, size_t size_bytes) {
  if (etf_system_populate(memory - into_page(memory), into_page(memory) + size_bytes))
    return;
  volatile uint8_t *bytes = memory;
  for (size_t at = 0; at < size_bytes; at += SMALLEST_PAGE_BYTES)
    bytes[at] = bytes[at];
}

void etf_pages_replace(uint8_t *memory, size_t size_bytes) {
  // It asks for no new addresses, and no promise of memory, so there is nothing to refuse.
  // NOLINTNEXTLINE(bugprone-unused-return-value)
  (void)mmap(memory - into_page(memory), into_page(memory) + size_bytes, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void etf_pages_evict(uint8_t *memory, size_t size_bytes) {
  madvise(memory - into_page(memory), into_page(memory) + size_bytes, MADV_DONTNEED);
}

uint8_t *etf_pages_map_copy(int file, size_t size_bytes, size_t changeable_bytes) {
  uint8_t *mapping = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  if (mapping == MAP_FAILED)
    return NULL;
  if (mprotect(mapping, changeable_bytes, PROT_READ | PROT_WRITE) == 0)
    return mapping;
  munmap(mapping, size_bytes);
  return NULL;
}

void etf_pages_unmap(uint8_t *memory, size_t size_bytes) {
  munmap(memory - into_page(memory), into_page(memory) + size_bytes);
}

// Real blocks, not a hole: a store to a page that the disk has no room for would be a SIGBUS.
static bool preallocate(int file, uint64_t begin, uint64_t end) {
  if (!etf_file_size_allowed(end) || !etf_disk_share_take(file, end))
    return false;
  errno = etf_system_allocate_blocks(file, begin, end - begin);
  if (errno != EOPNOTSUPP)
    return errno == 0;
  static const uint8_t zeros[SMALLEST_PAGE_BYTES];
  for (uint64_t at = begin; at < end; at += sizeof zeros)
    if (etf_file_write_at(file, zeros, (size_t)ETF_MIN(sizeof zeros, end - at), at) != ETF_OK)
      return false;
  return true;
}

etf_status etf_pages_map_file(etf_mapped_file *file, bool creates, size_t size_bytes,
                              uint8_t **memory) {
  const int descriptor =
      creates ? etf_file_create(file->path, &file->id) : etf_file_reopen(file->path, file->id);
  if (descriptor < 0)
    return errno == EEXIST ? ETF_ERROR_EXISTS : ETF_ERROR_IO;
  const size_t skipped = (size_t)(file->offset % page_bytes());
  uint8_t *mapping = MAP_FAILED;
  // The mapping keeps the lock, and its end gives it up, however the process ends.
  flock(descriptor, LOCK_SH | LOCK_NB);
  if (preallocate(descriptor, file->offset, file->offset + size_bytes))
    mapping = mmap(NULL, skipped + size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                   (off_t)(file->offset - skipped));
  if (mapping == MAP_FAILED && creates)
    etf_file_remove(file->path);
  etf_file_close(descriptor);
  if (mapping == MAP_FAILED)
    return ETF_ERROR_IO;
  *memory = mapping + skipped;
  return ETF_OK;
}

uint8_t *etf_pages_grow_file(const etf_mapped_file *file, uint8_t *memory, size_t size_bytes,
                             size_t new_size_bytes) {
  const int descriptor = etf_file_reopen(file->path, file->id);
  if (descriptor < 0)
    return NULL;
  uint8_t *moved = NULL;
  if (preallocate(descriptor, file->offset + size_bytes, file->offset + new_size_bytes))
    moved = remap(memory, size_bytes, new_size_bytes, descriptor, file->offset);
  etf_file_close(descriptor);
  return moved;
}

bool etf_pages_file_is_in_use(const char *path) {
  const int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  const bool is_locked = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  return is_locked;
}
