// EventTracer's calls in terms of the C API, shared by the adapter and the stand-in library, which
// derive from different classes. Not API.
#pragma once

#include <etfast/etfast.h>

#if ETF_HAS_OS
#include <etfast/detail/executorch_host_core.hpp>
#else
#include <etfast/detail/executorch_board_core.hpp>
#endif

#include <executorch/devtools/etdump/etdump_flatcc.h>

namespace etfast::detail {

using ::executorch::etdump::ETDumpResult;
using ProfilingLevel = runtime::EventTracerProfilingLevel;

class TracerCore : public PlatformCore {
public:
  explicit TracerCore(runtime::Span<uint8_t> buffer, uint64_t tick_hz = 0,
                      uint32_t clock_bits = 0) {
    Options options;
    options.tick_hz = tick_hz;
    options.clock_bits = clock_bits;
    options.buffer = buffer;
    etf_config config = config_for(options);
    open(options, config);
  }

  explicit TracerCore(const Options &options) {
    etf_config config = config_for(options);
    if (!config.memory) {
      config.size_bytes = options.memory_limit_bytes;
      allocate(config);
    }
    open(options, config);
  }

  TracerCore(const TracerCore &) = delete;
  TracerCore &operator=(const TracerCore &) = delete;

  ~TracerCore() { close_recorder(); }

  void create_block(EventTracer &tracer, const char *name) {
    if (detaching().block_is_opened)
      return;
    if (dumped_)
      reset();
    started_ = true;
    prepare_block(tracer);
    // The runtime checks the level before it calls us, which makes a run without detail free.
    if (level_lowered_)
      tracer.set_event_tracer_profiling_level(ProfilingLevel::kProfileAllEvents);
    etf_set_bundled_input_index(&recorder, tracer.bundled_input_index());
    const bool loads_model = name && is_text(name, "Default");
    etf_block_begin(&recorder, name, loads_model ? ETF_BLOCK_SETUP : ETF_BLOCK_RUN);
    follow_method(loads_model);
    level_lowered_ = !etf_run_has_detail(&recorder) &&
                     tracer.event_tracer_profiling_level() == ProfilingLevel::kProfileAllEvents;
    if (level_lowered_)
      tracer.set_event_tracer_profiling_level(ProfilingLevel::kProfileMethodOnly);
  }

  void set_profiling_level(EventTracer &tracer, ProfilingLevel level) {
    level_lowered_ = false;
    tracer.set_event_tracer_profiling_level(level);
  }

  ProfilingLevel profiling_level(EventTracer &tracer) const {
    return level_lowered_ ? ProfilingLevel::kProfileAllEvents
                          : tracer.event_tracer_profiling_level();
  }

  __attribute__((always_inline)) void end(const EventTracerEntry &entry) {
    if (!try_end(entry))
      end_slowly(entry);
  }

  EventTracerEntry start_delegate(EventTracer &tracer, const char *name, int32_t id) {
    return to_entry(etf_delegate_begin(at(tracer), name, id),
                    name ? runtime::DelegateDebugIdType::kStr : runtime::DelegateDebugIdType::kInt);
  }

  void end_delegate(EventTracer &tracer, const EventTracerEntry &entry, const void *metadata,
                    size_t metadata_bytes) {
    etf_delegate_end(at(tracer), to_span(entry), metadata, metadata_bytes);
  }

  void log_delegate(EventTracer &tracer, const char *name, int32_t id, uint64_t start, uint64_t end,
                    const void *metadata, size_t metadata_bytes) {
    before_delegate_report();
    etf_delegate_log(at(tracer), name, id, start, end, metadata, metadata_bytes);
    after_delegate_report();
  }

  runtime::Result<bool> log_value(EventTracer &tracer, const runtime::EValue &from,
                                  runtime::LoggedEValueType type) {
    const etf_value_role role =
        type == runtime::LoggedEValueType::kProgramOutput ? ETF_PROGRAM_OUTPUT : ETF_INTERMEDIATE;
    return log(tracer, {&from, ValueLog::kEValue, role});
  }

  template <typename Value>
  runtime::Result<bool> log_delegate_value(EventTracer &tracer, const char *name, int32_t id,
                                           const Value &from) {
    return log(tracer, {&from, ValueLog::kind_of(from), ETF_INTERMEDIATE, name, id});
  }

  void set_filter(runtime::EventTracerFilterBase *filter) { values_.set_filter(filter); }

  runtime::Result<bool> set_debug_buffer(runtime::Span<uint8_t> buffer) {
    if (!buffer.data() && !buffer.empty())
      return runtime::Error::InvalidArgument;
    set_data_sink(values_.sink_for(buffer));
    return true;
  }

  void set_data_sink(DataSinkBase *sink) {
    expect_values();
    values_.set_sink(recorder, sink);
  }

  DataSinkBase *data_sink() const { return values_.sink(); }

  ETDumpResult take_dump() {
    ETDumpResult dump = {nullptr, 0};
    if (!started_)
      return dump;
    dump_status_ = is_static_ ? etf_write_in_place(&recorder, &dump.buf, &dump.size)
                              : write_to_heap(&dump.buf, &dump.size);
    // A dump that failed keeps its log, so that it can be written elsewhere.
    dumped_ = dump_status_ == ETF_OK;
    return dump;
  }

  void reset() {
    etf_recorder_reset(&recorder);
    started_ = dumped_ = false;
    dump_status_ = ETF_OK;
  }

  etf_status status() const {
    return dump_status_ != ETF_OK ? dump_status_ : etf_recorder_status(&recorder);
  }
  bool is_static() const { return is_static_; }
  bool dumped() const { return dumped_; }

  // The recorder, at the tracer's current instruction.
  etf_recorder *at(EventTracer &tracer) {
    etf_set_instruction(&recorder, tracer.current_chain_id(), tracer.current_debug_handle());
    return &recorder;
  }

#if ETF_HAS_OS
protected:
  // For a subclass that opens the recorder itself, and calls start_anew each time that it has.
  TracerCore() { etf_recorder_init(&recorder, nullptr); }

  // With `dump_room`, dumps go there, as they do with a static buffer.
  void start_anew(bool force_pal_clock, runtime::Span<uint8_t> dump_room) {
    forget_clock(force_pal_clock);
    started_ = dumped_ = false;
    dump_status_ = ETF_OK;
    set_data_sink(data_sink());
    is_static_ = dump_room.data() != nullptr;
    const size_t skipped = (0 - reinterpret_cast<uintptr_t>(dump_room.data())) % 8;
    if (dump_room.size() > skipped) {
      recorder.dump_room = dump_room.data() + skipped;
      recorder.dump_room_bytes = dump_room.size() - skipped;
    }
  }
#endif

private:
  __attribute__((always_inline)) static etf_config config_for(const Options &options) {
    etf_config config = {};
    config.memory = options.buffer.data();
    config.size_bytes = options.buffer.size();
    config.clock = runtime::pal_current_ticks;
    config.tick_hz = options.tick_hz;
    config.clock_bits = options.clock_bits;
    return config;
  }

  // Inlined, so that the constructor without options links no code for them.
  __attribute__((always_inline)) void open(const Options &options, etf_config &config) {
    is_static_ = options.buffer.data() != nullptr;
    open_recorder(options, config);
    if (is_static_ && options.reserve_dump_room)
      etf_reserve_dump_room(&recorder);
    if (options.track_open_spans)
      etf_track_open_spans(&recorder);
    if (options.constant_range.end)
      etf_set_constant_range(&recorder, options.constant_range.begin, options.constant_range.end);
  }

  etf_status dump_status_ = ETF_OK;
  bool is_static_ = false, started_ = false, dumped_ = false, level_lowered_ = false;
};

} // namespace etfast::detail
