// What the C++ test programs share: a scripted PAL clock, and tensors.
#pragma once

#include <etfast/executorch.hpp>

#include <executorch/runtime/platform/runtime.h>

#include <memory>
#include <numeric>
#include <vector>

namespace support {

namespace runtime = executorch::runtime;
using executorch::aten::ScalarType;

inline void use_pal_clock(et_timestamp_t (*clock)()) {
  runtime::runtime_init();
  runtime::PalImpl pal = *runtime::get_pal_impl();
  pal.current_ticks = clock;
  runtime::register_pal(pal);
}

struct OwnedTensor {
  // With `reversed`, the first dimension is the innermost.
  OwnedTensor(ScalarType type, std::vector<int32_t> shape, bool reversed = false)
      : sizes(std::move(shape)), strides(sizes.size()), order(sizes.size()) {
    int32_t count = 1;
    for (size_t i = sizes.size(); i--;) {
      order[i] = static_cast<uint8_t>(reversed ? sizes.size() - 1 - i : i);
      strides[order[i]] = count;
      count *= sizes[order[i]];
    }
    bytes.resize(static_cast<size_t>(count) * etf_dtype_size(static_cast<int32_t>(type)));
    std::iota(bytes.begin(), bytes.end(), static_cast<uint8_t>(count));
    impl = std::make_unique<executorch::aten::TensorImpl>(type, static_cast<ssize_t>(sizes.size()),
                                                          sizes.data(), bytes.data(), order.data(),
                                                          strides.data());
  }

  executorch::aten::Tensor tensor() const { return executorch::aten::Tensor(impl.get()); }

  std::vector<int32_t> sizes, strides;
  std::vector<uint8_t> order, bytes;
  std::unique_ptr<executorch::aten::TensorImpl> impl;
};

} // namespace support
