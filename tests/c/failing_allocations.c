// Makes the nth allocation fail.
#include "failing_allocations.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

// The linker sends the library's calls here (--wrap).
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
WRAP(int, mprotect, -1, (void *at, size_t size, int access), (at, size, access))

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

// NOLINTEND(bugprone-reserved-identifier)
