// Reads the values of ExecuTorch's program.fbs, as untrusted input.
#include "model/values.h"

#include "model/program_schema.h"

#include <math.h>

uint64_t etf_count_elements(const uint8_t *sizes, uint32_t rank) {
  uint64_t count = 1;
  for (size_t i = 0; i < rank; i++)
    if (__builtin_mul_overflow(count, etf_load32(sizes + 4 * i), &count) ||
        count > ETF_MAX_TENSOR_BYTES)
      count = ETF_MAX_TENSOR_BYTES + 1;
  return count;
}

double etf_size_at(const uint8_t *sizes, uint32_t rank, int axis) {
  const uint32_t index = (uint32_t)(axis < 0 ? (int)rank + axis : axis);
  const uint32_t size = index < rank ? etf_load32(sizes + 4 * (size_t)index) : 0;
  return size ? (double)size : NAN;
}

etf_location etf_read_location(etf_fb *fb, etf_fb_table allocation) {
  return (etf_location){etf_fb_scalar(fb, allocation, ALLOCATION_ARENA, 4, 0),
                        etf_fb_scalar(fb, allocation, ALLOCATION_OFFSET_LOW, 4, 0) |
                            etf_fb_scalar(fb, allocation, ALLOCATION_OFFSET_HIGH, 4, 0) << 32};
}

static etf_model_value read_tensor(etf_fb *fb, etf_fb_table table, int32_t index) {
  const etf_fb_table extra = etf_fb_child(fb, table, TENSOR_EXTRA);
  etf_model_value value = {
      .is_tensor = true,
      .tensor = etf_read_tensor_argument(fb, table, index),
      .location = etf_read_location(fb, etf_fb_child(fb, table, TENSOR_ALLOCATION)),
      .data_index = (uint32_t)etf_fb_scalar(fb, table, TENSOR_DATA, 4, 0),
      .is_external = etf_fb_scalar(fb, extra, EXTRA_LOCATION, 1, 0) == LOCATION_EXTERNAL,
      .name = etf_fb_string(fb, extra, EXTRA_NAME)};
  if (fb->damaged)
    return (etf_model_value){0};
  value.elements = etf_count_elements(value.tensor.sizes, value.tensor.rank);
  value.size_bytes = value.elements * etf_dtype_size(value.tensor.dtype);
  fb->damaged |= value.size_bytes > ETF_MAX_TENSOR_BYTES || value.name.size_bytes > MAX_NAME_BYTES;
  return value;
}

static etf_model_value read_value(etf_fb *fb, etf_fb_table table, int32_t index) {
  const uint64_t tag = etf_fb_scalar(fb, table, UNION_TAG, 1, 0);
  const etf_fb_table member = etf_fb_child(fb, table, UNION_MEMBER);
  switch (tag) {
  case VALUE_TENSOR:
    return read_tensor(fb, member, index);
  case VALUE_INT:
  case VALUE_BOOL:
    return (etf_model_value){
        .is_number = true,
        .number = (int64_t)etf_fb_scalar(fb, member, 0, tag == VALUE_INT ? 8 : 1, 0)};
  case VALUE_INT_LIST:
    return (etf_model_value){.items = etf_fb_vector_of(fb, member, 0, 8), .item_bytes = 8};
  case VALUE_TENSOR_LIST:
  case VALUE_OPTIONAL_TENSOR_LIST:
    return (etf_model_value){.items = etf_fb_vector_of(fb, member, 0, 4), .item_bytes = 4};
  default:
    return (etf_model_value){0};
  }
}

bool etf_read_values(etf_model_values *values, etf_fb *fb, etf_fb_table plan) {
  const etf_fb_vector all = etf_fb_vector_of(fb, plan, PLAN_VALUES, 4);
  for (uint32_t i = 0; i < all.count && !fb->damaged; i++)
    if (!ETF_APPEND(*values, read_value(fb, etf_fb_item(fb, all.at, i), (int32_t)i)))
      return false;
  return true;
}
