// EventTracer's calls in terms of the C API, shared by the adapter and the stand-in library, which
// derive from different classes. Not API.
#pragma once

#include <etfast/detail/executorch_calls.hpp>
#include <etfast/detail/executorch_spans.hpp>
#include <etfast/detail/executorch_values.hpp>

#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/runtime/core/event_tracer.h>
#include <executorch/runtime/platform/platform.h>

#include <cstdlib>
#include <cstring>
#include <etfast/detail/executorch_board.hpp>
#include <new>

namespace etfast {

// What ETDumpGen's constructor has no place for. The defaults behave as it does.
struct Options {
  // Records into this buffer and allocates nothing.
  ::executorch::runtime::Span<uint8_t> buffer = {};
  // Keeps most of `buffer` for get_etdump_data(). Turn it off if the dump is only streamed out.
  bool reserve_dump_room = true;
  // Keeps the open spans in the log, so that its image names what ran at a crash.
  bool track_open_spans = false;

  uint64_t tick_hz = 0;         // The PAL clock's rate, where the PAL's own ratio is a placeholder.
  uint32_t clock_bits = 0;      // The PAL clock's width, if it wraps.
  bool force_pal_clock = false; // Never read the raw counter.

  // Without a buffer; see etf_host_config. A board has only the first, and takes it from malloc.
  size_t memory_limit_bytes = 0;
  const char *log_path = nullptr;
  const char *drain_path = nullptr;
  uint64_t drain_file_bytes = 0;

  // Memory that never changes, such as flash. Names in it are then recognised by address alone.
  struct {
    const void *begin = nullptr, *end = nullptr;
  } constant_range = {};
};

namespace detail {

using ::executorch::etdump::ETDumpResult;
using ProfilingLevel = runtime::EventTracerProfilingLevel;

class TracerCore {
public:
  // The recorder is set up in the body. NOLINTBEGIN(*-member-init)
  explicit TracerCore(runtime::Span<uint8_t> buffer, uint64_t tick_hz = 0,
                      uint32_t clock_bits = 0) {
    Options options;
    options.tick_hz = tick_hz;
    options.clock_bits = clock_bits;
    options.buffer = buffer;
    open(options, buffer.data(), buffer.size());
  }

  explicit TracerCore(const Options &options) {
    void *memory = options.buffer.data();
    size_t size_bytes = memory ? options.buffer.size() : options.memory_limit_bytes;
#if !ETF_HAS_OS
    if (!memory) {
      // Only here, so that firmware that passes a Span links no malloc.
      size_bytes = size_bytes ? size_bytes : 64 << 10;
      write_to_heap_ = write_to_heap;
      release_ = std::free;
      memory = heap_log_ = std::malloc(size_bytes);
    }
#endif
    open(options, memory, size_bytes);
  }
  // NOLINTEND(*-member-init)

  TracerCore(const TracerCore &) = delete;
  TracerCore &operator=(const TracerCore &) = delete;

  ~TracerCore() {
#if ETF_HAS_OS
    etf_recorder_close(&recorder);
#else
    if (release_)
      release_(heap_log_);
#endif
  }

  void create_block(EventTracer &tracer, const char *name) {
#if !ETF_HAS_OS
    if (detaching.block_is_opened)
      return;
#else
    if (recorder.host.block_is_opened)
      return;
    recorder.host.nest_spans = nest_spans;
    recorder.host.nest_context = &tracer;
#endif
    if (dumped_)
      reset();
    started_ = true;
    follow_pal();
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

  // These two run thousands of times a run. Whatever is not the usual case is one last call, so
  // the usual one saves no register.
  __attribute__((always_inline)) EventTracerEntry start(EventTracer &tracer, const char *name,
                                                        runtime::ChainID chain,
                                                        runtime::DebugHandle handle) {
#if ETF_HAS_COUNTER
    uint64_t event_id = 0;
    const bool is_on = static_cast<uint32_t>(chain) > recorder.entry_chain_floor;
    if (ETF_NEARLY_ALWAYS(is_on && find_event_id(recorder, name, event_id)))
      return begin_entry(event_id, tracer);
    if (ETF_LIKELY(is_on && name == recorder.call_text)) {
      const KnownCalls::Kind kind =
          calls_.kind_of(tracer.current_chain_id(), tracer.current_debug_handle());
      if (ETF_LIKELY(kind == KnownCalls::kAroundKernel))
        return left_out_entry(recorder);
      if (kind == KnownCalls::kBare)
        return begin_entry(recorder.call_name | uint64_t{recorder.call_name ^ recorder.token} << 32,
                           tracer);
    }
#elif !ETF_HAS_OS
    if (ETF_NEARLY_ALWAYS(chain == runtime::kUnsetChainId &&
                          board_.takes(tracer.current_chain_id()))) {
#if ETF_HAS_CYCLE_COUNTER
      const etf_detail_known_name *known = board_.find(name);
      return ETF_NEARLY_ALWAYS(!known->needs) ? BoardSpans::begin(recorder, known->event_id, tracer)
                                              : start_and_check(tracer, name);
#else
      return board_.start(recorder, name, tracer);
#endif
    }
    etf_set_instruction(&recorder, chain, handle);
    return start_elsewhere(tracer, name);
#endif
#if ETF_HAS_OS
    return start_slowly(tracer, name, chain, handle);
#endif
  }

  __attribute__((always_inline)) void end(const EventTracerEntry &entry) {
    if (!try_end(entry))
      end_slowly(entry);
  }

  __attribute__((always_inline)) bool try_end([[maybe_unused]] const EventTracerEntry &entry) {
#if ETF_HAS_COUNTER
    return try_end_entry(&recorder, entry);
#elif !ETF_HAS_OS
    return board_.try_end(recorder, entry);
#else
    return false;
#endif
  }

#if ETF_HAS_OS
  ETF_SLOW_PATH void end_slowly(EventTracerEntry entry) {
    const etf_span span = to_span(entry);
    const etf_status status = etf_span_end(&recorder, span);
    if (recorder.now.leaves_out)
      learn_from_end(entry, span, status);
  }
#else
  ETF_SLOW_PATH void end_slowly(const EventTracerEntry &entry) {
    board_.end_slowly(recorder, entry);
  }
#endif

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
#if ETF_HAS_OS
    if (recorder.operators && recorder.cursor != recorder.host.last_report_end)
      etf_detail_delegate_reports(&recorder);
#endif
    etf_delegate_log(at(tracer), name, id, start, end, metadata, metadata_bytes);
#if ETF_HAS_OS
    recorder.host.last_report_end = recorder.cursor;
#endif
  }

  runtime::Result<bool> log_value(EventTracer &tracer, const runtime::EValue &from,
                                  runtime::LoggedEValueType type) {
    const etf_value_role role =
        type == runtime::LoggedEValueType::kProgramOutput ? ETF_PROGRAM_OUTPUT : ETF_INTERMEDIATE;
    return log(tracer, {&from, kEValue, role});
  }

  template <typename Value>
  runtime::Result<bool> log_delegate_value(EventTracer &tracer, const char *name, int32_t id,
                                           const Value &from) {
    return log(tracer, {&from, kind_of(from), ETF_INTERMEDIATE, name, id});
  }

  // A board links the code that logs values only if something calls this.
  void expect_values() {
#if !ETF_HAS_OS
    log_offered_ = log_offered;
#endif
  }

  void set_filter(runtime::EventTracerFilterBase *filter) {
    filter_ = filter;
    etf_set_delegate_filter(&recorder, filter ? ask_filter : nullptr, this);
  }

  runtime::Result<bool> set_debug_buffer(runtime::Span<uint8_t> buffer) {
    if (!buffer.data() && !buffer.empty())
      return runtime::Error::InvalidArgument;
    debug_buffer_ = new (debug_buffer_room_) DebugBuffer;
    etf_buffer_sink_init(&debug_buffer_->buffer, buffer.data(), buffer.size(), 0);
    set_data_sink(debug_buffer_);
    return true;
  }

  void set_data_sink(DataSinkBase *sink) {
    expect_values();
    foreign_sink_.sink.write = ForeignSink::write;
    foreign_sink_.target = sink;
    const bool is_own = debug_buffer_ && sink == debug_buffer_;
    etf_sink *wrapped = is_own ? &debug_buffer_->buffer.sink : &foreign_sink_.sink;
    etf_set_sink(&recorder, sink ? wrapped : nullptr);
  }

  DataSinkBase *data_sink() const { return foreign_sink_.target; }

  ETDumpResult take_dump() {
    ETDumpResult dump = {nullptr, 0};
    if (!started_)
      return dump;
    dump_status_ = is_static_ ? etf_write_in_place(&recorder, &dump.buf, &dump.size)
                              : write_to_heap_(recorder, dump);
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

  etf_recorder recorder;

#if !ETF_HAS_OS
  // As in etf_detail_host.
  struct {
    bool detaches, block_is_opened;
  } detaching = {};

  etf_status name_method(const char *name) {
    tag_run_ = etf_detail_tag_run;
    return etf_detail_name_method(&recorder, name, &method_);
  }
#else
protected:
  // For a subclass that opens the recorder itself, and calls start_anew each time that it has.
  TracerCore() { etf_recorder_init(&recorder, nullptr); } // NOLINT(*-member-init)

  // With `dump_room`, dumps go there, as they do with a static buffer.
  void start_anew(bool force_pal_clock, runtime::Span<uint8_t> dump_room) {
    force_pal_clock_ = force_pal_clock;
    pal_clock_ = nullptr;
    started_ = dumped_ = false;
    dump_status_ = ETF_OK;
    set_data_sink(data_sink());
    set_filter(filter_);
    is_static_ = dump_room.data() != nullptr;
    const size_t skipped = (0 - reinterpret_cast<uintptr_t>(dump_room.data())) % 8;
    if (dump_room.size() > skipped) {
      recorder.dump_room = dump_room.data() + skipped;
      recorder.dump_room_bytes = dump_room.size() - skipped;
    }
  }
#endif

private:
#if ETF_HAS_OS
  __attribute__((noinline))
#endif
  EventTracerEntry start_slowly(EventTracer &tracer, const char *name, runtime::ChainID chain,
                                runtime::DebugHandle handle) {
    if (chain == runtime::kUnsetChainId) {
      chain = tracer.current_chain_id();
      handle = tracer.current_debug_handle();
    }
#if ETF_HAS_OS
    if (recorder.now.leaves_out && is_call(name)) {
      if (calls_.kind_of(chain, handle) == KnownCalls::kAroundKernel)
        return left_out_entry(recorder);
      watch_call(true);
      const etf_span call = etf_span_begin_always(&recorder, name, chain, handle);
      watched_name_ = call.name;
      return to_entry(call, runtime::DelegateDebugIdType::kNone);
    }
#endif
    return to_entry(etf_span_begin_always(&recorder, name, chain, handle),
                    runtime::DelegateDebugIdType::kNone);
  }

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

  static runtime::Result<bool> log_offered(TracerCore &self, EventTracer &tracer,
                                           const Offered &from) {
    self.filter_error_ = runtime::Error::Ok;
    const etf_status status =
        from.kind == kEValue ? etf_detail_admit_value(self.at(tracer), from.role)
                             : etf_detail_admit_delegate_value(self.at(tracer), from.name, from.id);
    if (self.filter_error_ != runtime::Error::Ok)
      return self.filter_error_;
    if (status != ETF_OK)
      return to_result(status);
    // Not before, since describing a tensor on a device copies it to the host.
    TensorDescriber describer;
    etf_value value;
    translate_offered(from, describer, value);
    return to_result(
        etf_detail_append_value(&self.recorder, &value, from.name, from.id, from.role));
  }

  static runtime::Result<bool> to_result(etf_status status) {
    if (status == ETF_OK || status == ETF_SKIPPED)
      return status == ETF_OK;
    return to_error(status);
  }

  static etf_status ask_filter(void *context, const char *name, int32_t id) {
    auto *self = static_cast<TracerCore *>(context);
    auto dropped = self->filter_->filter(name, id);
    if (dropped.ok())
      return dropped.get() ? ETF_SKIPPED : ETF_OK;
    self->filter_error_ = dropped.error();
    return ETF_ERROR_ARGUMENT;
  }

  static uint64_t pal_tick_hz() {
    const et_tick_ratio_t ns_per_tick = runtime::pal_ticks_to_ns_multiplier();
    // Boards' PALs give 1/1 whatever their clock is.
    if (!ns_per_tick.numerator || (!ETF_HAS_OS && ns_per_tick.numerator == ns_per_tick.denominator))
      return 0;
    return UINT64_C(1000000000) * ns_per_tick.denominator / ns_per_tick.numerator;
  }

  // Inlined, so that the constructor without options links no code for them.
  __attribute__((always_inline)) void open(const Options &options, void *memory,
                                           size_t size_bytes) {
    is_static_ = options.buffer.data() != nullptr;
    etf_config config = {};
    config.memory = memory;
    config.size_bytes = size_bytes;
    config.clock = runtime::pal_current_ticks;
    config.tick_hz = options.tick_hz;
    config.clock_bits = options.clock_bits;
#if ETF_HAS_OS
    tick_hz_ = options.tick_hz;
    force_pal_clock_ = options.force_pal_clock;
    const etf_host_config host = {config, ETF_CLOCK_EXACT, options.log_path, options.drain_path,
                                  options.drain_file_bytes};
    etf_recorder_open(&recorder, &host);
#else
    if (!config.tick_hz)
      config.tick_hz = pal_tick_hz();
#if ETF_HAS_CYCLE_COUNTER
    if (!options.force_pal_clock)
      config.clock = etf_read_cycles;
#endif
    etf_recorder_init(&recorder, &config);
#endif
    if (is_static_ && options.reserve_dump_room)
      etf_reserve_dump_room(&recorder);
    if (options.track_open_spans)
      etf_track_open_spans(&recorder);
    if (options.constant_range.end)
      etf_set_constant_range(&recorder, options.constant_range.begin, options.constant_range.end);
  }

#if ETF_HAS_OS
  // The PAL is not set up yet when a Module's tracer is made, and can be replaced later.
  void follow_pal() {
    const runtime::PalImpl *pal = runtime::get_pal_impl();
    if (pal->current_ticks == pal_clock_)
      return;
    pal_clock_ = pal->current_ticks;
    // A clock from outside the runtime may be scripted, so it is not even probed.
    const bool stock = etf_detail_same_module(reinterpret_cast<uintptr_t>(pal_clock_),
                                              reinterpret_cast<uintptr_t>(pal));
    etf_set_clock(&recorder, stock ? pal_clock_ : runtime::pal_current_ticks,
                  tick_hz_ ? tick_hz_ : pal_tick_hz(),
                  stock && !force_pal_clock_ ? ETF_CLOCK_AUTO : ETF_CLOCK_EXACT);
    // Where the runtime is linked into the program, a scripted clock looks like its own.
    const bool is_linked_in = etf_detail_same_module(reinterpret_cast<uintptr_t>(pal),
                                                     reinterpret_cast<uintptr_t>(nest_spans));
    recorder.host.may_probe_clock = stock && !is_linked_in;
  }

  // The calls are virtual, as the runtime's are.
  static void nest_spans(void *context, const char *name) {
    EventTracer &tracer = *static_cast<EventTracer *>(context);
    const runtime::ChainID chain = tracer.current_chain_id();
    const runtime::DebugHandle handle = tracer.current_debug_handle();
    tracer.set_chain_debug_handle(0, 0);
    const EventTracerEntry outer = tracer.start_profiling(name);
    tracer.end_profiling(tracer.start_profiling(name));
    tracer.end_profiling(outer);
    tracer.set_chain_debug_handle(chain, handle);
  }

  void follow_method(bool loads_model) {
    if (loads_model)
      calls_.begin_load();
    else if (recorder.now.leaves_out && etf_run_has_detail(&recorder))
      calls_.begin_run(recorder);
  }

  bool is_call(const char *name) {
    if (name == recorder.call_text)
      return true;
    if (!name || std::strcmp(name, ETF_DETAIL_CALL_NAME) != 0)
      return false;
    // A look-up sets `call_text`, and where all calls are left out nothing else makes one.
    if (recorder.fast_kernels)
      etf_detail_find_name(&recorder, name);
    return true;
  }

  void watch_call(bool watches) {
    recorder.watches_call = watches;
    etf_detail_aim_entries(&recorder);
  }

  void learn_from_end(const EventTracerEntry &entry, const etf_span &span, etf_status status) {
    const bool is_recording = recorder.run_state == ETF_DETAIL_RECORDING;
    if (is_left_out(entry)) {
      if (is_recording && !was_rightly_left_out(recorder, entry)) {
        etf_detail_lose_call(&recorder);
        calls_.give_up();
      }
    } else if (recorder.watches_call && span.name == watched_name_) {
      watch_call(false);
      if (is_recording && (status == ETF_OK || status == ETF_SKIPPED))
        calls_.learn(span.chain, span.instruction,
                     status == ETF_OK ? KnownCalls::kBare : KnownCalls::kAroundKernel);
    } else if (span.chain == ETF_NO_CHAIN) {
      calls_.end_run();
    }
  }

  static etf_status write_to_heap(etf_recorder &from, ETDumpResult &dump) {
    return etf_write_alloc(&from, &dump.buf, &dump.size);
  }

  static bool is_text(const char *text, const char *known) { return std::strcmp(text, known) == 0; }

  runtime::Result<bool> log(EventTracer &tracer, const Offered &value) {
    return log_offered(*this, tracer, value);
  }

  static constexpr auto write_to_heap_ = write_to_heap;
  etf_clock pal_clock_ = nullptr;
  uint64_t tick_hz_ = 0;
  bool force_pal_clock_ = false;
  uint32_t watched_name_ = 0;
  KnownCalls calls_;
#else
  // These two have no argument on the stack, so the short path needs no frame for them.
  ETF_SLOW_PATH EventTracerEntry start_and_check(EventTracer &tracer, const char *name) {
    return board_.start(recorder, name, tracer);
  }
  ETF_SLOW_PATH EventTracerEntry start_elsewhere(EventTracer &tracer, const char *name) {
    return start_slowly(tracer, name, recorder.chain, recorder.instruction);
  }

  void follow_pal() {}

  void follow_method(bool loads_model) {
    if (method_ && !loads_model)
      tag_run_(&recorder, method_, detaching.detaches && !recorder.sampled);
    board_.begin_run(recorder);
  }

  // The C library's strcmp alone takes 700 bytes.
  static bool is_text(const char *text, const char *known) {
    while (*known && *known == *text)
      known++, text++;
    return *known == *text;
  }

  runtime::Result<bool> log(EventTracer &tracer, const Offered &value) {
    if (log_offered_)
      return log_offered_(*this, tracer, value);
    etf_detail_lose_value(&recorder);
    return runtime::Error::InvalidState;
  }

  static etf_status write_to_heap(etf_recorder &from, ETDumpResult &dump) {
    size_t size_bytes = 0;
    const etf_status status = etf_etdump_size(&from, &size_bytes);
    if (status != ETF_OK)
      return status;
    dump.buf = std::malloc(size_bytes);
    return dump.buf ? etf_write_memory(&from, dump.buf, size_bytes, &dump.size) : ETF_ERROR_MEMORY;
  }

  BoardSpans board_;
  uint32_t method_ = 0;
  // What is optional hangs on pointers, so that the linker drops what the firmware does not use.
  decltype(&etf_detail_tag_run) tag_run_ = nullptr;
  decltype(&log_offered) log_offered_ = nullptr;
  decltype(&write_to_heap) write_to_heap_ = nullptr;
  void (*release_)(void *) = nullptr;
  void *heap_log_ = nullptr;
#endif

  ForeignSink foreign_sink_;
  // It is made on demand, since its vtable would bring its code into every firmware.
  alignas(DebugBuffer) uint8_t debug_buffer_room_[sizeof(DebugBuffer)];
  DebugBuffer *debug_buffer_ = nullptr;
  runtime::EventTracerFilterBase *filter_ = nullptr;
  runtime::Error filter_error_ = runtime::Error::Ok;
  etf_status dump_status_ = ETF_OK;
  bool is_static_ = false, started_ = false, dumped_ = false, level_lowered_ = false;
};

} // namespace detail
} // namespace etfast
