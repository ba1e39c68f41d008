// Tells a recorder which run comes next. For hosts.
#pragma once

#include <etfast/control.h>
#include <etfast/values.h>

#include <executorch/runtime/executor/method.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace etfast {

namespace detail {

// Method::get_input marks the input as set, which would hide a program's mistake. These two only
// read, and an explicit instantiation may name them although they are private.
inline const ::executorch::runtime::EValue &input_of(const ::executorch::runtime::Method &method,
                                                     size_t index);

template <auto GetValue, auto GetInputIndex> struct InputReader {
  friend const ::executorch::runtime::EValue &input_of(const ::executorch::runtime::Method &method,
                                                       size_t index) {
    return (method.*GetValue)((method.*GetInputIndex)(index));
  }
};

template struct InputReader<&::executorch::runtime::Method::get_value,
                            &::executorch::runtime::Method::get_input_index>;

// To fetch a tensor from an accelerator would slow the run. Before 1.4, tensors do not know theirs.
template <typename T, typename Device = decltype(std::declval<T>().device_type())>
const void *data_if_on_host(const T &tensor, bool /*the better match*/) {
  return tensor.device_type() == Device::CPU ? tensor.const_data_ptr() : nullptr;
}
template <typename T> const void *data_if_on_host(const T &tensor, int /*a worse match*/) {
  return tensor.const_data_ptr();
}

// ExecuTorch's language models take tokens [1, n], or their embeddings, and then positions [1] or
// [n]. Another model may too, so a report believes it only if the positions advance.
inline void set_tokens(etf_recorder *recorder, const ::executorch::runtime::Method &method) {
  if (method.inputs_size() != 2 || !input_of(method, 0).isTensor() ||
      !input_of(method, 1).isTensor())
    return;
  const auto &tokens = input_of(method, 0).toTensor(), &positions = input_of(method, 1).toTensor();
  if (tokens.dim() < 2 || tokens.size(0) != 1 || positions.dim() != 1 ||
      static_cast<int>(positions.scalar_type()) != ETF_INT64 || !tokens.size(1) ||
      (positions.size(0) != 1 && positions.size(0) != tokens.size(1)))
    return;
  const void *data = data_if_on_host(positions, true);
  int64_t first = -1;
  if (data)
    std::memcpy(&first, data, sizeof first);
  if (first >= 0 && first <= INT32_MAX)
    etf_set_tokens(recorder, static_cast<uint32_t>(first), static_cast<uint32_t>(tokens.size(1)));
}

} // namespace detail

// Call it once the inputs are set, and before execute().
inline etf_status set_method(etf_recorder *recorder, const ::executorch::runtime::Method &method) {
  etf_status status = etf_set_method(recorder, method.method_meta().name());
  for (size_t i = 0, count = method.inputs_size(); i < count && status == ETF_OK; i++) {
    const ::executorch::runtime::EValue &input = detail::input_of(method, i);
    if (!input.isTensor())
      continue;
    const auto sizes = input.toTensor().sizes();
    int32_t narrow[ETF_MAX_RANK];
    const size_t rank = std::min<size_t>(sizes.size(), ETF_MAX_RANK);
    std::copy_n(sizes.begin(), rank, narrow);
    status = etf_add_input_shape(recorder, narrow, rank);
  }
  detail::set_tokens(recorder, method);
  return status;
}

} // namespace etfast
