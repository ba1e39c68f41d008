// Logs the values that the runtime and its delegates offer, with their sink and filter. Not API.
#pragma once

#include <etfast/detail/executorch_values.hpp>

#include <executorch/runtime/core/event_tracer.h>

#include <new>

namespace etfast::detail {

// The room for the debug buffer is filled on demand. NOLINTNEXTLINE(*-member-init)
class ValueLog {
public:
  enum Kind : uint8_t { kEValue, kTensor, kTensors, kInt, kBool, kDouble };
  using Tensors = runtime::ArrayRef<Tensor>;

  static constexpr Kind kind_of(const Tensor & /*value*/) { return kTensor; }
  static constexpr Kind kind_of(const Tensors & /*value*/) { return kTensors; }
  static constexpr Kind kind_of(const int64_t & /*value*/) { return kInt; }
  static constexpr Kind kind_of(const bool & /*value*/) { return kBool; }
  static constexpr Kind kind_of(const double & /*value*/) { return kDouble; }

  // A value of the runtime's is an EValue. Any other is a delegate's.
  struct Offered {
    const void *value;
    Kind kind;
    etf_value_role role;
    const char *name = nullptr;
    int32_t id = ETF_NO_ID;
  };

  static runtime::Result<bool> log(ValueLog &self, etf_recorder &recorder,
                                   runtime::EventTracer &tracer, const Offered &from) {
    etf_set_instruction(&recorder, tracer.current_chain_id(), tracer.current_debug_handle());
    const etf_status status = from.kind == kEValue
                                  ? etf_detail_admit_value(&recorder, from.role)
                                  : etf_detail_admit_delegate_value(&recorder, from.name, from.id);
    if (status != ETF_OK)
      return to_result(status);
    if (from.kind != kEValue && self.filter_) {
      auto dropped = self.filter_->filter(from.name, from.id);
      if (!dropped.ok())
        return dropped.error();
      if (dropped.get())
        return false;
    }
    // Not before, since describing a tensor on a device copies it to the host.
    TensorDescriber describer;
    etf_value value;
    translate_offered(from, describer, value);
    return to_result(etf_detail_append_value(&recorder, &value, from.name, from.id, from.role));
  }

  void set_filter(runtime::EventTracerFilterBase *filter) { filter_ = filter; }

  DataSinkBase *sink_for(runtime::Span<uint8_t> buffer) {
    debug_buffer_ = new (debug_buffer_room_) DebugBuffer;
    etf_buffer_sink_init(&debug_buffer_->buffer, buffer.data(), buffer.size(), 0);
    return debug_buffer_;
  }

  void set_sink(etf_recorder &recorder, DataSinkBase *sink) {
    foreign_sink_.sink.write = ForeignSink::write;
    foreign_sink_.target = sink;
    const bool is_own = debug_buffer_ && sink == debug_buffer_;
    etf_sink *wrapped = is_own ? &debug_buffer_->buffer.sink : &foreign_sink_.sink;
    etf_set_sink(&recorder, sink ? wrapped : nullptr);
  }

  DataSinkBase *sink() const { return foreign_sink_.target; }

private:
  static void translate_offered(const Offered &from, TensorDescriber &describer, etf_value &to) {
    switch (from.kind) {
    case kEValue:
      return translate(*static_cast<const runtime::EValue *>(from.value), describer, to);
    case kTensor:
      return translate(*static_cast<const Tensor *>(from.value), describer, to);
    case kTensors:
      return translate(*static_cast<const Tensors *>(from.value), describer, to);
    case kInt:
      return translate(*static_cast<const int64_t *>(from.value), describer, to);
    case kBool:
      return translate(*static_cast<const bool *>(from.value), describer, to);
    default:
      return translate(*static_cast<const double *>(from.value), describer, to);
    }
  }

  static runtime::Result<bool> to_result(etf_status status) {
    if (status == ETF_OK || status == ETF_SKIPPED)
      return status == ETF_OK;
    return to_error(status);
  }

  ForeignSink foreign_sink_;
  // It is made on demand, since its vtable would bring its code into every firmware.
  alignas(DebugBuffer) uint8_t debug_buffer_room_[sizeof(DebugBuffer)];
  DebugBuffer *debug_buffer_ = nullptr;
  runtime::EventTracerFilterBase *filter_ = nullptr;
};

} // namespace etfast::detail
