// Made-up inputs, in ExecuTorch's own floating-point types.
#include "runner/inputs.hpp"

#include <etfast/values.h>

#include <executorch/runtime/core/exec_aten/exec_aten.h>

#include <cstring>
#include <random>

namespace etfast::runner {

namespace {

template <typename T> void fill_with_fractions(std::vector<uint8_t> &bytes, size_t seed) {
  std::mt19937 random(static_cast<uint32_t>(seed));
  for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    // Multiples of 1/256 are exact in every floating-point type here.
    const T value(static_cast<float>(random() % 255 + 1) / 256);
    std::memcpy(&bytes[at], &value, sizeof value);
  }
}

} // namespace

std::vector<uint8_t> make_input(int32_t dtype, size_t size_bytes, size_t seed) {
  std::vector<uint8_t> bytes(size_bytes);
  if (dtype == ETF_FLOAT32)
    fill_with_fractions<float>(bytes, seed);
  else if (dtype == ETF_FLOAT64)
    fill_with_fractions<double>(bytes, seed);
  else if (dtype == ETF_FLOAT16)
    fill_with_fractions<::executorch::aten::Half>(bytes, seed);
  else if (dtype == ETF_BFLOAT16)
    fill_with_fractions<::executorch::aten::BFloat16>(bytes, seed);
  else if (const size_t width = etf_dtype_size(dtype))
    for (size_t at = 0; at < size_bytes; at += width)
      bytes[at] = 1;
  return bytes;
}

void make_tokens(uint8_t *bytes, int32_t dtype, uint32_t first, uint32_t count,
                 uint32_t vocabulary) {
  const size_t width = dtype == ETF_INT64 || dtype == ETF_INT32 ? etf_dtype_size(dtype) : 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint64_t token =
        ((uint64_t{first} + i + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32) % vocabulary;
    std::memcpy(bytes + i * width, &token, width);
  }
}

} // namespace etfast::runner
