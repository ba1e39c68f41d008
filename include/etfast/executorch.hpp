// etfast::DeferredETDumpGen: use it wherever executorch::etdump::ETDumpGen stands.
// It needs neither RTTI nor exceptions, nor ExecuTorch's etdump library.
// A tracer belongs to one thread at a time. docs/etdumpgen.md lists where the two differ.
#pragma once

#include <etfast/detail/executorch_core.hpp>

#include <type_traits>

namespace etfast {

using ::executorch::etdump::ETDumpResult;

class DeferredETDumpGen : public ::executorch::runtime::EventTracer {
  template <typename T> using Result = ::executorch::runtime::Result<T>;
  template <typename T> using Span = ::executorch::runtime::Span<T>;
  using Entry = ::executorch::runtime::EventTracerEntry;
  using DelegateId = ::executorch::runtime::DelegateDebugIntId;
  using Tensor = ::executorch::aten::Tensor;

public:
  // Memory grows as needed. No constructor can fail loudly: see status().
  DeferredETDumpGen() : core_(Options()) {}
  // Records into `buffer`, at any alignment, and allocates nothing. Implicit, as ETDumpGen's is.
  DeferredETDumpGen(Span<uint8_t> buffer) : core_(buffer) {}
  // The same for a board, whose PAL does not know its clock's rate and width. It links less code
  // than the Options do.
  DeferredETDumpGen(Span<uint8_t> buffer, uint64_t tick_hz, uint32_t clock_bits)
      : core_(buffer, tick_hz, clock_bits) {}
  // Takes an etfast::Options. As a template, it leaves `{pointer, size}` to the Span.
  template <typename T, typename = std::enable_if_t<std::is_same_v<T, Options>>>
  explicit DeferredETDumpGen(const T &options) : core_(options) {}

  // ETDumpGen's own members.

  // The dump: free() it, unless it lies in the static buffer. It is {nullptr, 0} if no block was
  // created, or on an error, which keeps the log. It can be asked for again; after it, the next
  // block starts a new dump.
  ETDumpResult get_etdump_data() { return core_.take_dump(); }
  size_t get_num_blocks() { return etf_recorder_block_count(recorder()); }
  bool is_static_etdump() { return core_.is_static(); }
  void reset() { core_.reset(); }
  void clear_builder() { core_.reset(); }

  // The caller owns the buffer or sink. It stays set across reset() and dumps.
  Result<bool> set_debug_buffer(Span<uint8_t> buffer) { return core_.set_debug_buffer(buffer); }
  void set_data_sink(::executorch::etdump::DataSinkBase *sink) { core_.set_data_sink(sink); }
  ::executorch::etdump::DataSinkBase *get_data_sink() { return core_.data_sink(); }

  // Additions. Each is the C function of that name, and takes effect with the next run.

  void set_enabled(bool enabled) { etf_set_enabled(recorder(), enabled); }
  etf_status set_label(const char *label) { return etf_set_label(recorder(), label); }
  etf_status set_method(const char *name) { return core_.name_method(name); }
#if ETF_HAS_OS
  void set_ordered_clock(bool is_ordered) { etf_set_ordered_clock(recorder(), is_ordered); }
  etf_status set_overhead(double percent) { return etf_set_overhead(recorder(), percent); }
  etf_status set_model(const char *name) { return etf_set_model(recorder(), name); }
  // <etfast/executorch_method.hpp> takes these two and the method's name from a Method.
  etf_status add_input_shape(const int32_t *sizes, size_t rank) {
    return etf_add_input_shape(recorder(), sizes, rank);
  }
  etf_status set_tokens(uint32_t position, uint32_t count) {
    return etf_set_tokens(recorder(), position, count);
  }
#endif
  void set_skip_runs(uint32_t count) { etf_set_skip_runs(recorder(), count); }
  void set_profile_every(uint32_t n) { etf_set_profile_every(recorder(), n); }
  void set_profiling_level(etf_profiling_level level) {
    etf_set_profiling_level(recorder(), level);
  }
  etf_status set_capture_filter(const etf_capture_filter &filter) {
    return etf_set_capture_filter(recorder(), &filter);
  }
  etf_status set_keep_last(uint32_t count) { return etf_set_keep_last(recorder(), count); }
  void set_keep_slower_than(uint64_t ticks) { etf_set_keep_slower_than(recorder(), ticks); }
  etf_status set_thread_name(const char *name) { return etf_set_thread_name(recorder(), name); }

  // The first error since construction or the last reset, and what was lost.
  etf_status status() const { return core_.status(); }
  etf_losses losses() {
    etf_losses counts;
    etf_recorder_losses(recorder(), &counts);
    return counts;
  }

  // For the rest of the C API, such as etf_write_file and etf_write_merged.
  etf_recorder *recorder() { return &core_.recorder; }

  // Sampling lowers the base class's level for a run at a time. These two hide that, so change the
  // level through this class if you also sample.
  // NOLINTBEGIN(*-shadowing-base-method)
  void set_event_tracer_profiling_level(detail::ProfilingLevel level) {
    core_.set_profiling_level(*this, level);
  }
  detail::ProfilingLevel event_tracer_profiling_level() { return core_.profiling_level(*this); }

  // On a board, the code that logs values is linked only with this, a debug buffer or a sink.
  void set_event_tracer_debug_level(::executorch::runtime::EventTracerDebugLogLevel level) {
    core_.expect_values();
    EventTracer::set_event_tracer_debug_level(level);
  }

  // NOLINTEND(*-shadowing-base-method)

  // EventTracer.

  void create_event_block(const char *name) override { core_.create_block(*this, name); }

  ETF_STARTS_A_LINE
  Entry start_profiling(const char *name, ::executorch::runtime::ChainID chain_id = -1,
                        ::executorch::runtime::DebugHandle debug_handle = 0) override {
    return core_.start(*this, name, chain_id, debug_handle);
  }

  ETF_STARTS_A_LINE
  void end_profiling(Entry entry) override { core_.end(entry); }

  Entry start_profiling_delegate(const char *name, DelegateId id) override {
    return core_.start_delegate(*this, name, id);
  }

  void end_profiling_delegate(Entry entry, const void *metadata = nullptr,
                              size_t metadata_len = 0) override {
    core_.end_delegate(*this, entry, metadata, metadata_len);
  }

  void log_profiling_delegate(const char *name, DelegateId id, et_timestamp_t start_time,
                              et_timestamp_t end_time, const void *metadata = nullptr,
                              size_t metadata_len = 0) override {
    core_.log_delegate(*this, name, id, start_time, end_time, metadata, metadata_len);
  }

  ::executorch::runtime::AllocatorID track_allocator(const char *name) override {
    return etf_allocator_add(recorder(), name);
  }

  void track_allocation(::executorch::runtime::AllocatorID id, size_t size) override {
    etf_allocation_log(recorder(), id, size);
  }

  // These give true if the value was logged, false if it was filtered, or an error if it was lost.
  Result<bool>
  log_evalue(const ::executorch::runtime::EValue &evalue,
             ::executorch::runtime::LoggedEValueType type =
                 ::executorch::runtime::LoggedEValueType::kIntermediateOutput) override {
    return core_.log_value(*this, evalue, type);
  }

  Result<bool> log_intermediate_output_delegate(const char *name, DelegateId id,
                                                const Tensor &output) override {
    return core_.log_delegate_value(*this, name, id, output);
  }

  Result<bool>
  log_intermediate_output_delegate(const char *name, DelegateId id,
                                   const ::executorch::runtime::ArrayRef<Tensor> output) override {
    return core_.log_delegate_value(*this, name, id, output);
  }

  Result<bool> log_intermediate_output_delegate(const char *name, DelegateId id,
                                                const int &output) override {
    return core_.log_delegate_value(*this, name, id, int64_t{output});
  }

  Result<bool> log_intermediate_output_delegate(const char *name, DelegateId id,
                                                const bool &output) override {
    return core_.log_delegate_value(*this, name, id, output);
  }

  Result<bool> log_intermediate_output_delegate(const char *name, DelegateId id,
                                                const double &output) override {
    return core_.log_delegate_value(*this, name, id, output);
  }

  void set_delegation_intermediate_output_filter(
      ::executorch::runtime::EventTracerFilterBase *filter) override {
    core_.set_filter(filter);
  }

  // Not API: etfast::execute's state.
  auto &detaching() { return core_.detaching(); }

private:
  detail::TracerCore core_;
};

} // namespace etfast
