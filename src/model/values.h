// A method's table of values: its tensors, where their bytes are, and its numbers.
#ifndef ETF_MODEL_VALUES_H
#define ETF_MODEL_VALUES_H

#include "model/program.h"

enum { ETF_SHARED_ARENA = 2 }; // For state that methods share.

typedef struct etf_location {
  uint64_t arena, offset; // Arenas count from 1; 0 if the memory plan has no place for it.
} etf_location;

typedef struct etf_model_value {
  bool is_tensor, is_number;
  int64_t number; // An integer or a bool, as it was exported.
  etf_tensor_argument tensor;
  uint64_t elements, size_bytes; // Of a tensor, at its bounds.
  etf_location location;
  uint32_t data_index; // Of its bytes in the file; 0 if it has none there.
  bool is_external;    // Its bytes are in a .ptd file.
  etf_text name;       // Only some weights and buffers have one.
  etf_fb_vector items; // Of a list: the indices of other values.
  uint32_t item_bytes; // 0 if it is no such list.
} etf_model_value;

// No real tensor is as large, and sums of such sizes cannot overflow.
#define ETF_MAX_TENSOR_BYTES (UINT64_C(1) << 40)

typedef ETF_ARRAY(etf_model_value) etf_model_values;

// False when memory runs out. Damage is marked in `fb`.
bool etf_read_values(etf_model_values *values, etf_fb *fb, etf_fb_table plan);

etf_location etf_read_location(etf_fb *fb, etf_fb_table allocation);

// The product of 32-bit sizes; above ETF_MAX_TENSOR_BYTES, just more than that.
uint64_t etf_count_elements(const uint8_t *sizes, uint32_t rank);

// A negative axis counts from the last. NaN if there is no such axis, or it is empty.
double etf_size_at(const uint8_t *sizes, uint32_t rank, int axis);

#endif
