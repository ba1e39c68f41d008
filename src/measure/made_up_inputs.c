// Inputs that no file gives.
#include "measure/input_file.h"

#include "tensors/elements.h"

#include <string.h>

// SplitMix64's mixing step.
static uint64_t scramble(uint64_t number) {
  number = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
  number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  number = (number ^ number >> 27) * UINT64_C(0x94d049bb133111eb);
  return number ^ number >> 31;
}

static size_t offset_of(const etf_model_input *input, const int32_t *strides, size_t element) {
  size_t offset = 0;
  for (uint32_t dim = input->rank; dim--; element /= (size_t)input->sizes[dim])
    offset += element % (size_t)input->sizes[dim] * (size_t)strides[dim];
  return offset;
}

void etf_model_input_make_up(etf_model_input *input, size_t seed) {
  enum { VALUES = 255 };
  const size_t width = etf_dtype_size(input->dtype);
  uint8_t values[VALUES][8] = {{0}};
  // Multiples of 1/256 are exact in every floating-point type here.
  for (int i = 0; i < VALUES; i++)
    if (etf_is_wide_float(input->dtype))
      etf_encode_element((i + 1) / 256.0, input->dtype, values[i]);
    else
      values[i][0] = 1;
  int32_t strides[ETF_MAX_RANK];
  etf_model_input_strides(input, strides);
  etf_model_input_allocate(input);
  for (size_t i = 0; width && i < input->size_bytes / width; i++)
    memcpy(input->bytes + width * offset_of(input, strides, i),
           values[scramble(((uint64_t)seed << 40) + i) % VALUES], width);
}

void etf_make_tokens(uint8_t *bytes, int32_t dtype, uint32_t first, uint32_t count,
                     uint32_t vocabulary) {
  const size_t width = dtype == ETF_INT64 || dtype == ETF_INT32 ? etf_dtype_size(dtype) : 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint64_t token = scramble((uint64_t)first + i) % vocabulary;
    memcpy(bytes + i * width, &token, width);
  }
}
