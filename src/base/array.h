// Growable arrays of any type. A zeroed one is empty; free() its items.
#ifndef ETF_BASE_ARRAY_H
#define ETF_BASE_ARRAY_H

#include <etfast/types.h>
#include <stdlib.h>

#define ETF_ARRAY(type)                                                                            \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

// `items` is the address of the array's pointer.
bool etf_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes);

// Both are false when memory runs out.
#define ETF_RESERVE(array, wanted)                                                                 \
  ((wanted) <= (array).capacity ||                                                                 \
   etf_array_grow((void *)&(array).items, &(array).capacity, (wanted), sizeof *(array).items))
#define ETF_APPEND(array, ...)                                                                     \
  (ETF_RESERVE(array, (array).count + 1) &&                                                        \
   ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

#define ETF_SORT(array, compare)                                                                   \
  ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

// An empty array's items may be null, to which C forbids adding even 0.
#define ETF_END_OF(array) ((array).count ? (array).items + (array).count : (array).items)

#endif
