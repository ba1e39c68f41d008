// Runs a Method so that its latency is true, and tells a recorder which run comes next.
#pragma once

#include <etfast/executorch.hpp>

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

inline EventTracer *&tracer_in(runtime::Method &method);

template <auto Tracer> struct TracerFinder {
  friend EventTracer *&tracer_in(runtime::Method &method) { return method.*Tracer; }
};

template struct TracerFinder<&runtime::Method::event_tracer_>;

// A delegate profiles itself whenever its Method has a tracer, at any level. So a run without
// detail is made with the tracer taken out, and is timed from here. `execute` calls
// Method::execute.
template <typename State, typename Execute>
runtime::Error execute_detaching(EventTracer &tracer, etf_recorder &recorder, State &state,
                                 runtime::Method &method, Execute execute) {
  EventTracer *&attached = tracer_in(method);
  // The first test also fails for a release of ExecuTorch that has moved the member.
  if (attached != &tracer ||
      tracer.event_tracer_debug_level() != runtime::EventTracerDebugLogLevel::kNoLogging)
    return execute();
  state.detaches = true;
  tracer.create_event_block("Execute");
  // A kernel may throw.
  struct Restore {
    EventTracer *&attached, *tracer;
    State &state;
    ~Restore() {
      attached = tracer;
      state.detaches = state.block_is_opened = false;
    }
  } const restore{attached, &tracer, state};
  if (recorder.sampled) {
    state.block_is_opened = true;
    return execute();
  }
  attached = nullptr;
  const EventTracerEntry run = tracer.start_profiling("Method::execute");
  const runtime::Error error = execute();
  if (error == runtime::Error::Ok)
    tracer.end_profiling(run);
  return error;
}

// When ExecuTorch is built for tracing, this backend calls the tracer without a check for null.
inline bool needs_tracer(const runtime::Method &method) {
  return method.method_meta().uses_backend("EthosUBackend");
}

#if ETF_HAS_OS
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
#endif

} // namespace detail

#if ETF_HAS_OS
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
#endif

// Use it in place of method.execute(), for a method that was loaded with `tracer`. It calls
// set_method, and takes the tracer out of the method for a run that gets no detail, so that run has
// its true latency. The tracer stays in while it logs values, and for the Ethos-U backend.
inline ::executorch::runtime::Error execute(DeferredETDumpGen &tracer,
                                            ::executorch::runtime::Method &method) {
#if ETF_HAS_OS
  set_method(tracer.recorder(), method);
#else
  tracer.set_method(method.method_meta().name());
#endif
  const auto plainly = [&] { return method.execute(); };
  return detail::needs_tracer(method)
             ? plainly()
             : detail::execute_detaching(tracer, *tracer.recorder(), tracer.detaching(), method,
                                         plainly);
}

} // namespace etfast
