// The part of TracerCore that needs an operating system. Not API.
#pragma once

#include <etfast/detail/executorch_calls.hpp>
#include <etfast/detail/executorch_options.hpp>
#include <etfast/detail/executorch_spans.hpp>
#include <etfast/detail/executorch_value_log.hpp>

#include <executorch/runtime/platform/platform.h>

#include <cstring>

namespace etfast::detail {

// TracerCore sets the recorder up. NOLINTNEXTLINE(*-member-init)
class PlatformCore {
public:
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
#endif
    return start_slowly(tracer, name, chain, handle);
  }

  __attribute__((always_inline)) bool try_end([[maybe_unused]] const EventTracerEntry &entry) {
#if ETF_HAS_COUNTER
    return try_end_entry(&recorder, entry);
#else
    return false;
#endif
  }

  ETF_SLOW_PATH void end_slowly(EventTracerEntry entry) {
    const etf_span span = to_span(entry);
    const etf_status status = etf_span_end(&recorder, span);
    if (recorder.now.leaves_out)
      learn_from_end(entry, span, status);
  }

  void expect_values() {}

  // The state of etfast::execute.
  etf_detail_host &detaching() { return recorder.host; }

  etf_status name_method(const char *name) { return etf_set_method(&recorder, name); }

  etf_recorder recorder;

protected:
  // The recorder allocates for itself.
  static void allocate(etf_config & /*config*/) {}

  __attribute__((always_inline)) void open_recorder(const Options &options,
                                                    const etf_config &config) {
    tick_hz_ = options.tick_hz;
    force_pal_clock_ = options.force_pal_clock;
    const etf_host_config host = {config, ETF_CLOCK_EXACT, options.log_path, options.drain_path,
                                  options.drain_file_bytes};
    etf_recorder_open(&recorder, &host);
  }

  void close_recorder() { etf_recorder_close(&recorder); }

  // For a recorder that was opened anew.
  void forget_clock(bool force_pal_clock) {
    force_pal_clock_ = force_pal_clock;
    pal_clock_ = nullptr;
  }

  void prepare_block(EventTracer &tracer) {
    recorder.host.nest_spans = nest_spans;
    recorder.host.nest_context = &tracer;
    follow_pal();
  }

  void follow_method(bool loads_model) {
    if (loads_model)
      calls_.begin_load();
    else if (recorder.now.leaves_out && etf_run_has_detail(&recorder))
      calls_.begin_run(recorder);
  }

  void before_delegate_report() {
    if (recorder.operators && recorder.cursor != recorder.host.last_report_end)
      etf_detail_delegate_reports(&recorder);
  }
  void after_delegate_report() { recorder.host.last_report_end = recorder.cursor; }

  runtime::Result<bool> log(EventTracer &tracer, const ValueLog::Offered &value) {
    return ValueLog::log(values_, recorder, tracer, value);
  }

  etf_status write_to_heap(void **dump, size_t *size_bytes) {
    return etf_write_alloc(&recorder, dump, size_bytes);
  }

  static bool is_text(const char *text, const char *known) { return std::strcmp(text, known) == 0; }

  ValueLog values_;

private:
  __attribute__((noinline)) EventTracerEntry start_slowly(EventTracer &tracer, const char *name,
                                                          runtime::ChainID chain,
                                                          runtime::DebugHandle handle) {
    if (chain == runtime::kUnsetChainId) {
      chain = tracer.current_chain_id();
      handle = tracer.current_debug_handle();
    }
    if (recorder.now.leaves_out && is_call(name)) {
      if (calls_.kind_of(chain, handle) == KnownCalls::kAroundKernel)
        return left_out_entry(recorder);
      watch_call(true);
      const etf_span call = etf_span_begin_always(&recorder, name, chain, handle);
      watched_name_ = call.name;
      return to_entry(call, runtime::DelegateDebugIdType::kNone);
    }
    return to_entry(etf_span_begin_always(&recorder, name, chain, handle),
                    runtime::DelegateDebugIdType::kNone);
  }

  static uint64_t pal_tick_hz() {
    const et_tick_ratio_t ns_per_tick = runtime::pal_ticks_to_ns_multiplier();
    if (!ns_per_tick.numerator)
      return 0;
    return UINT64_C(1000000000) * ns_per_tick.denominator / ns_per_tick.numerator;
  }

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

  // The calls are virtual, as the runtime's are. Without `volatile`, the compiler would guess the
  // class and inline its functions, and so other code would be timed.
  static void nest_spans(void *context, const char *name) {
    EventTracer &tracer = *static_cast<EventTracer *>(context);
    const runtime::ChainID chain = tracer.current_chain_id();
    const runtime::DebugHandle handle = tracer.current_debug_handle();
    const volatile auto start = &EventTracer::start_profiling;
    const volatile auto end = &EventTracer::end_profiling;
    const auto start_span = start;
    const auto end_span = end;
    tracer.set_chain_debug_handle(0, 0);
    const EventTracerEntry outer = (tracer.*start_span)(name, runtime::kUnsetChainId, 0);
    (tracer.*end_span)((tracer.*start_span)(name, runtime::kUnsetChainId, 0));
    (tracer.*end_span)(outer);
    tracer.set_chain_debug_handle(chain, handle);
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

  etf_clock pal_clock_ = nullptr;
  uint64_t tick_hz_ = 0;
  bool force_pal_clock_ = false;
  uint32_t watched_name_ = 0;
  KnownCalls calls_;
};

} // namespace etfast::detail
