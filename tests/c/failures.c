// Makes the nth allocation fail, and fills the disk up.
#include "failures.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

#ifndef _WIN32
#include <sys/mman.h>
#endif

// The linker sends the library's calls here (--wrap).
off_t disk_limit;
long allocations_until_failure;
_Atomic long live_mappings;

static bool fails_now(void) {
  bool fails = allocations_until_failure > 0 && --allocations_until_failure == 0;
  errno = fails ? ENOMEM : errno;
  return fails;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP(type, name, failure, parameters, arguments)                                           \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    return fails_now() ? (failure) : __real_##name arguments;                                      \
  }
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *memory, size_t size), (memory, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
#ifndef _WIN32
WRAP(void *, mremap, MAP_FAILED, (void *at, size_t size, size_t new_size, int flags),
     (at, size, new_size, flags))

void *__real_mmap64(void *at, size_t size, int access, int flags, int file, off_t offset);
void *__wrap_mmap64(void *at, size_t size, int access, int flags, int file, off_t offset) {
  void *mapping = fails_now() ? MAP_FAILED : __real_mmap64(at, size, access, flags, file, offset);
  live_mappings += mapping != MAP_FAILED;
  return mapping;
}

int __real_munmap(void *at, size_t size);
int __wrap_munmap(void *at, size_t size) {
  live_mappings--;
  return __real_munmap(at, size);
}

ssize_t __real_pwrite64(int file, const void *data, size_t size, off_t offset);
ssize_t __wrap_pwrite64(int file, const void *data, size_t size, off_t offset) {
  if (disk_limit && offset >= disk_limit) {
    errno = ENOSPC;
    return -1;
  }
  if (disk_limit && (off_t)size > disk_limit - offset)
    size = (size_t)(disk_limit - offset);
  return __real_pwrite64(file, data, size, offset);
}
#endif

// NOLINTEND(bugprone-reserved-identifier)
