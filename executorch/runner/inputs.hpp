// The bytes of a model's tensor inputs, where no file gives them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace etfast::runner {

// XNNPACK may read a little past the end of a tensor.
constexpr size_t kInputSlackBytes = 128;

// The same values for the same `seed`, whatever the floating-point type: in (0, 1), where roots and
// logarithms are defined. Integers are 1, which serves as an index, a mask and a divisor.
std::vector<uint8_t> make_input(int32_t dtype, size_t size_bytes, size_t seed);

// Varied tokens from `first` on, each of which depends only on its position. Floats stay as they
// are.
void make_tokens(uint8_t *bytes, int32_t dtype, uint32_t first, uint32_t count,
                 uint32_t vocabulary);

} // namespace etfast::runner
