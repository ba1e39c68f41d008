// Tells a recorder which run comes next. For hosts.
#pragma once

#include <etfast/control.h>
#include <etfast/values.h>

#include <executorch/runtime/executor/method.h>

#include <algorithm>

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
  return status;
}

} // namespace etfast
