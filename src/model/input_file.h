// The bytes of a model's tensor input, from a .npy file or a raw one.
#ifndef ETF_MODEL_INPUT_FILE_H
#define ETF_MODEL_INPUT_FILE_H

#include <etfast/reader.h>

ETF_BEGIN_DECLS

// The arrays are the caller's.
typedef struct etf_model_input {
  int32_t dtype;
  uint32_t rank;
  int32_t *sizes;
  const uint8_t *dim_order;
  uint8_t *bytes;
  size_t size_bytes;
  bool is_static; // Otherwise `sizes` are bounds.
} etf_model_input;

void etf_model_input_strides(const etf_model_input *input, int32_t *strides);

// Fills in `bytes`, in the input's dim order. A .npy file may be smaller than a dynamic input's
// bounds, and then lowers `sizes` and `size_bytes`.
etf_status etf_model_input_read(etf_model_input *input, const char *path, etf_error *error);

ETF_END_DECLS

#endif
