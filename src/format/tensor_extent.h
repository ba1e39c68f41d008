// How many bytes a strided tensor covers, for the recorder that stores and the tools that load it.
#ifndef ETF_FORMAT_TENSOR_EXTENT_H
#define ETF_FORMAT_TENSOR_EXTENT_H

#include <etfast/values.h>

// The bytes from the first element to just past the last; 0 for an empty tensor.
// False if a size or stride is negative, or the result would overflow.
static inline bool etf_tensor_extent(size_t element_bytes, uint32_t rank, const int64_t *sizes,
                                     const int64_t *strides, uint64_t *extent_bytes) {
  uint64_t elements = 1;
  bool empty = false, overflow = false;
  for (uint32_t i = 0; i < rank; i++) {
    uint64_t reach;
    if (sizes[i] < 0 || strides[i] < 0)
      return false;
    empty |= sizes[i] == 0;
    overflow |= __builtin_mul_overflow((uint64_t)sizes[i] - 1, (uint64_t)strides[i], &reach);
    overflow |= __builtin_add_overflow(elements, reach, &elements);
  }
  overflow |= __builtin_mul_overflow(elements, (uint64_t)element_bytes, extent_bytes);
  if (empty)
    *extent_bytes = 0;
  return empty || !overflow;
}

#endif
