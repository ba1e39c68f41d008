// The bytes of a model's tensor inputs: made up, or read from files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace etfast::runner {

// XNNPACK may read a little past the end of a tensor.
constexpr size_t kInputSlackBytes = 128;

// The same values for the same `seed`, whatever the floating-point type: in (0, 1), where roots and
// logarithms are defined. Integers are 1, which serves as an index, a mask and a divisor.
std::vector<uint8_t> make_input(int32_t dtype, size_t size_bytes, size_t seed);

// A .npy file may be smaller than a dynamic input's bounds, and then changes `sizes`.
std::vector<uint8_t> read_input(const std::string &path, int32_t dtype, std::vector<int32_t> &sizes,
                                const std::vector<uint8_t> &dim_order, size_t size_bytes);

std::vector<int32_t> strides_of(const std::vector<int32_t> &sizes,
                                const std::vector<uint8_t> &dim_order);

} // namespace etfast::runner
