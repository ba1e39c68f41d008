// A stored tensor's elements, as doubles and in logical order, whatever its dtype and strides.
#ifndef ETF_TENSORS_ELEMENTS_H
#define ETF_TENSORS_ELEMENTS_H

#include <etfast/reader.h>

typedef struct etf_elements {
  const etf_stored_tensor *tensor;
  const uint8_t *data; // Its first element. The whole extent must be readable.
  uint64_t count, done;
  int64_t index[ETF_MAX_RANK];
  size_t offset;
} etf_elements;

enum { ETF_ELEMENT_BATCH = 1024 };

// The number of elements; UINT64_MAX if it overflows.
uint64_t etf_element_count(const etf_stored_tensor *tensor);

void etf_elements_begin(etf_elements *elements, const etf_stored_tensor *tensor,
                        const uint8_t *data);

// Each gives the next batch, and returns its length: 0 at the end.
size_t etf_elements_next(etf_elements *elements, double batch[ETF_ELEMENT_BATCH]);
size_t etf_elements_next_raw(etf_elements *elements, uint8_t *batch);

// Stores a value as that dtype. False if more than rounding would change it.
bool etf_encode_element(double value, int32_t dtype, uint8_t *to);

// False only if no element can be a NaN or an infinity. It runs at the speed of memory.
bool etf_may_be_not_finite(int32_t dtype, const uint8_t *data, size_t extent_bytes);

#endif
