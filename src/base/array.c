// Growth by halves keeps appending linear.
#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool etf_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes) {
  size_t grown = *capacity + *capacity / 2 + 2, size_bytes;
  if (grown < wanted)
    grown = wanted;
  void *memory;
  memcpy((void *)&memory, items, sizeof memory);
  void *moved =
      __builtin_mul_overflow(grown, item_bytes, &size_bytes) ? NULL : realloc(memory, size_bytes);
  if (!moved)
    return false;
  memcpy(items, (void *)&moved, sizeof moved);
  *capacity = grown;
  return true;
}
