// A stored tensor's elements, as doubles and in logical order, whatever its dtype and strides.
#ifndef ETF_TENSORS_ELEMENTS_H
#define ETF_TENSORS_ELEMENTS_H

#include <etfast/reader.h>

ETF_BEGIN_DECLS

// A tensor with its bytes.
typedef struct etf_tensor_view {
  etf_stored_tensor shape;
  const uint8_t *data;
  bool has_channels_last; // By its dim order, which strides do not tell where a size is 1.
} etf_tensor_view;

// Of 16 bits or more.
static inline bool etf_is_wide_float(int32_t dtype) {
  return dtype == ETF_FLOAT64 || dtype == ETF_FLOAT32 || dtype == ETF_FLOAT16 ||
         dtype == ETF_BFLOAT16;
}

bool etf_have_same_sizes(const etf_stored_tensor *a, const etf_stored_tensor *b);
// A null `dim_order` is the plain one.
void etf_set_strides(etf_stored_tensor *tensor, const uint8_t *dim_order);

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

// For telling one tensor's bytes from another's. It is 0 for no bytes.
uint64_t etf_hash_bytes(const uint8_t *data, size_t size_bytes);

ETF_END_DECLS

#endif
