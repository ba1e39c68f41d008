// Two functions that every other C library has. The build puts this before each file.
#ifndef ETF_OS_WINDOWS_LIBC_H
#define ETF_OS_WINDOWS_LIBC_H

#include <stdlib.h>
#include <string.h>

// For short words only.
static inline void *memmem(const void *text, size_t text_bytes, const void *word,
                           size_t word_bytes) {
  const char *end = (const char *)text + text_bytes;
  for (const char *at = text; (size_t)(end - at) >= word_bytes; at++) {
    if (word_bytes && !(at = memchr(at, *(const char *)word, (size_t)(end - at) - word_bytes + 1)))
      break;
    if (memcmp(at, word, word_bytes) == 0)
      return (void *)at;
  }
  return NULL;
}

static inline char *etf_strndup(const char *text, size_t most_bytes) {
  const size_t size_bytes = strnlen(text, most_bytes);
  char *copy = calloc(size_bytes + 1, 1);
  return copy ? memcpy(copy, text, size_bytes) : NULL;
}
#define strndup etf_strndup

#endif
