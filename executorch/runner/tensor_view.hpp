// ExecuTorch's tensors, for the C code.
#pragma once

#include "tensors/elements.h"

#include <executorch/runtime/core/exec_aten/exec_aten.h>

#include <algorithm>

namespace etfast::runner {

// XNNPACK may read or write a little past the end of a tensor.
constexpr size_t kSlackBytes = 128;

inline etf_tensor_view view_of(const ::executorch::aten::Tensor &tensor) {
  etf_tensor_view view = {};
  view.shape.dtype = static_cast<int32_t>(tensor.scalar_type());
  view.shape.rank = std::min<uint32_t>(static_cast<uint32_t>(tensor.dim()), ETF_MAX_RANK);
  std::copy_n(tensor.sizes().begin(), view.shape.rank, view.shape.sizes);
  etf_set_strides(&view.shape, tensor.dim_order().data());
  view.data = static_cast<const uint8_t *>(tensor.const_data_ptr());
  view.has_channels_last =
      tensor.dim() == 4 && tensor.dim_order().data() && tensor.dim_order()[3] == 1;
  return view;
}

} // namespace etfast::runner
