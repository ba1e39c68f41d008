// It runs a patched copy of each call for its values, and then the original for the model.
#include "runner/inner_values.hpp"

#include "measure/inner_values.h"
#include "runner/messages.hpp"
#include "runner/tensor_view.hpp"

#include <executorch/runtime/backend/interface.h>

#include <deque>
#include <memory>
#include <numeric>
#include <vector>

namespace etfast::runner {

namespace {

using namespace ::executorch::runtime;

etf_recorder *told_recorder;

BackendInterface &xnnpack() {
  return *get_backend_class("XnnpackBackend");
}

// A tensor over a view's bytes, which may shrink.
struct HeldTensor {
  explicit HeldTensor(const etf_tensor_view &view)
      : sizes(view.shape.sizes, view.shape.sizes + view.shape.rank),
        strides(view.shape.strides, view.shape.strides + view.shape.rank), order(order_of(view)),
        impl(static_cast<::executorch::aten::ScalarType>(view.shape.dtype), view.shape.rank,
             sizes.data(), const_cast<uint8_t *>(view.data), order.data(), strides.data(),
             TensorShapeDynamism::DYNAMIC_BOUND),
        value(::executorch::aten::Tensor(&impl)) {}

  static std::vector<uint8_t> order_of(const etf_tensor_view &view) {
    std::vector<uint8_t> plain(view.shape.rank);
    std::iota(plain.begin(), plain.end(), 0);
    return view.has_channels_last ? std::vector<uint8_t>{0, 2, 3, 1} : plain;
  }

  std::vector<int32_t> sizes, strides;
  std::vector<uint8_t> order;
  ::executorch::aten::TensorImpl impl;
  EValue value;
};

struct Call {
  std::unique_ptr<etf_inner_call, decltype(&etf_inner_call_close)> inner;
  DelegateHandle *original = nullptr, *copy = nullptr;
};

void log_value(void *tracer, const char *name, const etf_tensor_view *view) {
  const HeldTensor tensor(*view);
  (void)static_cast<EventTracer *>(tracer)->log_intermediate_output_delegate(
      name, kUnsetDelegateDebugIntId, tensor.value.toTensor());
}

bool run_copy(const Call &call, BackendExecutionContext &context, Span<EValue *> own) {
  std::vector<etf_tensor_view> views;
  for (const EValue *value : own)
    views.push_back(value->isTensor() ? view_of(value->toTensor()) : etf_tensor_view{});
  etf_tensor_view *all = nullptr;
  const size_t count = etf_inner_call_prepare(call.inner.get(), views.data(), views.size(), &all);
  if (!count || !call.copy)
    return false;
  std::deque<HeldTensor> added;
  std::vector<EValue *> arguments(own.begin(), own.end());
  while (arguments.size() < count)
    arguments.push_back(&added.emplace_back(all[arguments.size()]).value);
  BackendExecutionContext untraced(nullptr, context.get_temp_allocator(),
                                   context.get_method_name());
  hold_messages();
  const Error error = xnnpack().execute(untraced, call.copy, {arguments.data(), count});
  drop_messages();
  for (size_t i = 0; i < count; i++)
    if (arguments[i]->isTensor())
      all[i] = view_of(arguments[i]->toTensor());
  if (error == Error::Ok)
    etf_inner_call_give(call.inner.get(), log_value, context.event_tracer());
  return error == Error::Ok;
}

class InnerValuesBackend final : public BackendInterface {
public:
  bool is_available() const override { return xnnpack().is_available(); }

  // The original frees the blob, so it is patched first.
  Result<DelegateHandle *> init(BackendInitContext &context, FreeableBuffer *blob,
                                ArrayRef<CompileSpec> specs) const override {
    Call call{{etf_inner_call_open({static_cast<const char *>(blob->data()), blob->size()}),
               etf_inner_call_close}};
    const Result<DelegateHandle *> original = xnnpack().init(context, blob, specs);
    if (!original.ok())
      return original.error();
    call.original = *original;
    if (const etf_text patched = etf_inner_call_blob(call.inner.get()); patched.size_bytes) {
      FreeableBuffer buffer(patched.data, patched.size_bytes, nullptr);
      const Result<DelegateHandle *> copy = xnnpack().init(context, &buffer, specs);
      call.copy = copy.ok() ? *copy : nullptr;
    }
    return new Call(std::move(call));
  }

  Error execute(BackendExecutionContext &context, DelegateHandle *handle,
                Span<EValue *> arguments) const override {
    const Call &call = *static_cast<Call *>(handle);
    EventTracer *tracer = context.event_tracer();
    if (!tracer ||
        tracer->event_tracer_debug_level() < EventTracerDebugLogLevel::kIntermediateOutputs)
      return xnnpack().execute(context, call.original, arguments);
    const bool has_run = run_copy(call, context, arguments);
    const uint64_t hash = has_run ? etf_inner_call_hash(call.inner.get()) : 0;
    const Error error = xnnpack().execute(context, call.original, arguments);
    etf_inner_call_finish(call.inner.get(), told_recorder,
                          told_recorder ? told_recorder->instruction : 0, has_run,
                          has_run && hash == etf_inner_call_hash(call.inner.get()));
    return error;
  }

  void destroy(DelegateHandle *handle) const override {
    const std::unique_ptr<Call> call(static_cast<Call *>(handle));
    if (!call)
      return;
    xnnpack().destroy(call->original);
    xnnpack().destroy(call->copy);
  }
};

} // namespace

void register_inner_values_backend() {
  static InnerValuesBackend backend;
  require(register_backend({ETF_INNER_VALUES_BACKEND, &backend}), "look inside XNNPACK");
}

void tell_of_inner_values(etf_recorder *recorder) {
  told_recorder = recorder;
}

} // namespace etfast::runner
