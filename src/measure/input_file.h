// The bytes of a model's tensor input, from a .npy file, a member of a .npz file, or raw bytes.
#ifndef ETF_MEASURE_INPUT_FILE_H
#define ETF_MEASURE_INPUT_FILE_H

#include "options/option.h"

#include <etfast/reader.h>

ETF_BEGIN_DECLS

// The sizes and the dim order are the caller's. free() releases the bytes, once they are filled in.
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

// Gives it `size_bytes` of zeros.
void etf_model_input_allocate(etf_model_input *input);

// The same values for the same `seed`, whatever the floating-point type and the dim order: in
// (0, 1), where roots and logarithms are defined. Integers are 1, which serves as an index, a mask
// and a divisor.
void etf_model_input_make_up(etf_model_input *input, size_t seed);

// Varied tokens from `first` on, each of which depends only on its position. Floats stay as they
// are.
void etf_make_tokens(uint8_t *bytes, int32_t dtype, uint32_t first, uint32_t count,
                     uint32_t vocabulary);

typedef struct etf_input_file {
  const char *name; // For messages.
  etf_text bytes;
} etf_input_file;

typedef struct etf_input_files {
  etf_input_file *items;
  size_t count, capacity;
} etf_input_files;

// One for each file, or for each array of a .npz file. Those that were read earlier stand before
// them. Here and below, failures end the program.
etf_input_files etf_read_input_files(etf_paths paths);
// Releases all that were read so far.
void etf_forget_input_files(void);

// Fills in `bytes`, in the input's dtype and dim order. An array may be smaller than a dynamic
// input's bounds, and then lowers `sizes` and `size_bytes`.
void etf_model_input_read(etf_model_input *input, etf_input_file file);

ETF_END_DECLS

#endif
