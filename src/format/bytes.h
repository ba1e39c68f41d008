// Byte operations: the compiler's own on a host, and small loops where there may be no C library.
#ifndef ETF_FORMAT_BYTES_H
#define ETF_FORMAT_BYTES_H

#include <etfast/types.h>

#define ETF_ALIGN(size, alignment)                                                                 \
  ((size) + ((alignment) - 1) - ((size) + ((alignment) - 1)) % (alignment))
#define ETF_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define ETF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ETF_MAX(a, b) ((a) > (b) ? (a) : (b))

// Keeps the compiler from reordering stores to the log, which may be read after any instruction.
#define ETF_PUBLISH() __asm__ volatile("" ::: "memory")

#if ETF_FAVOUR_SPEED
#define etf_copy __builtin_memmove
#define etf_zero(to, size) __builtin_memset((to), 0, (size))
#define etf_text_length __builtin_strlen
#define etf_text_equal(a, b) (__builtin_strcmp((a), (b)) == 0)
#else
// Copies backwards, so `to` may overlap `from` if it lies above it.
void etf_copy(void *to, const void *from, size_t size_bytes);
void etf_zero(void *to, size_t size_bytes);

static inline size_t etf_text_length(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

static inline bool etf_text_equal(const char *a, const char *b) {
  for (; *a == *b; a++, b++)
    if (!*a)
      return true;
  return false;
}

#endif

// At any alignment.
static inline void etf_store32(uint8_t *to, uint32_t value) {
  etf_copy(to, &value, sizeof value);
}

#endif
