// Byte operations for targets without a C library.
#include "format/bytes.h"

#if !ETF_FAVOUR_SPEED

void etf_copy(void *to, const void *from, size_t size_bytes) {
  while (size_bytes--)
    ((uint8_t *)to)[size_bytes] = ((const uint8_t *)from)[size_bytes];
}

void etf_zero(void *to, size_t size_bytes) {
  while (size_bytes--)
    ((uint8_t *)to)[size_bytes] = 0;
}

#endif
