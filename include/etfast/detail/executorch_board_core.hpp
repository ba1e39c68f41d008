// The part of TracerCore that is for a microcontroller. Not API.
#pragma once

#include <etfast/detail/executorch_board.hpp>
#include <etfast/detail/executorch_options.hpp>
#include <etfast/detail/executorch_value_log.hpp>

#include <executorch/runtime/platform/platform.h>

#include <cstdlib>

#if !ETF_HAS_OS
namespace etfast::detail {

// TracerCore sets the recorder up. NOLINTNEXTLINE(*-member-init)
class PlatformCore {
public:
  // These two run thousands of times a run. Whatever is not the usual case is one last call, so
  // the usual one saves no register.
  __attribute__((always_inline)) EventTracerEntry start(EventTracer &tracer, const char *name,
                                                        runtime::ChainID chain,
                                                        runtime::DebugHandle handle) {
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
  }

  __attribute__((always_inline)) bool try_end(const EventTracerEntry &entry) {
    return board_.try_end(recorder, entry);
  }

  ETF_SLOW_PATH void end_slowly(const EventTracerEntry &entry) {
    board_.end_slowly(recorder, entry);
  }

  // A board links the code that logs values only if something calls this.
  void expect_values() { log_ = ValueLog::log; }

  // The state of etfast::execute, as in etf_detail_host.
  auto &detaching() { return detaching_; }

  etf_status name_method(const char *name) {
    tag_run_ = etf_detail_tag_run;
    return etf_detail_name_method(&recorder, name, &method_);
  }

  etf_recorder recorder;

protected:
  // Only the constructor with options calls this, so firmware that passes a Span links no malloc.
  void allocate(etf_config &config) {
    config.size_bytes = config.size_bytes ? config.size_bytes : 64 << 10;
    write_to_heap_ = write_with_malloc;
    release_ = std::free;
    config.memory = heap_log_ = std::malloc(config.size_bytes);
  }

  __attribute__((always_inline)) void open_recorder([[maybe_unused]] const Options &options,
                                                    etf_config &config) {
    if (!config.tick_hz)
      config.tick_hz = pal_tick_hz();
#if ETF_HAS_CYCLE_COUNTER
    if (!options.force_pal_clock)
      config.clock = etf_read_cycles;
#endif
    etf_recorder_init(&recorder, &config);
  }

  void close_recorder() {
    if (release_)
      release_(heap_log_);
  }

  void prepare_block(EventTracer & /*tracer*/) {}

  void follow_method(bool loads_model) {
    if (method_ && !loads_model)
      tag_run_(&recorder, method_, detaching_.detaches && !recorder.sampled);
    board_.begin_run(recorder);
  }

  void before_delegate_report() {}
  void after_delegate_report() {}

  runtime::Result<bool> log(EventTracer &tracer, const ValueLog::Offered &value) {
    if (log_)
      return log_(values_, recorder, tracer, value);
    etf_detail_lose_value(&recorder);
    return runtime::Error::InvalidState;
  }

  etf_status write_to_heap(void **dump, size_t *size_bytes) {
    return write_to_heap_(&recorder, dump, size_bytes);
  }

  // The C library's strcmp alone takes 700 bytes.
  static bool is_text(const char *text, const char *known) {
    while (*known && *known == *text)
      known++, text++;
    return *known == *text;
  }

  ValueLog values_;

private:
  // These two have no argument on the stack, so the short path needs no frame for them.
  ETF_SLOW_PATH EventTracerEntry start_and_check(EventTracer &tracer, const char *name) {
    return board_.start(recorder, name, tracer);
  }
  ETF_SLOW_PATH EventTracerEntry start_elsewhere(EventTracer &tracer, const char *name) {
    const bool is_unset = recorder.chain == runtime::kUnsetChainId;
    return to_entry(etf_span_begin_always(
                        &recorder, name, is_unset ? tracer.current_chain_id() : recorder.chain,
                        is_unset ? tracer.current_debug_handle() : recorder.instruction),
                    runtime::DelegateDebugIdType::kNone);
  }

  static uint64_t pal_tick_hz() {
    const et_tick_ratio_t ns_per_tick = runtime::pal_ticks_to_ns_multiplier();
    // Boards' PALs give 1/1 whatever their clock is.
    if (!ns_per_tick.numerator || ns_per_tick.numerator == ns_per_tick.denominator)
      return 0;
    return UINT64_C(1000000000) * ns_per_tick.denominator / ns_per_tick.numerator;
  }

  static etf_status write_with_malloc(etf_recorder *from, void **dump, size_t *size_bytes) {
    size_t needed_bytes = 0;
    const etf_status status = etf_etdump_size(from, &needed_bytes);
    if (status != ETF_OK)
      return status;
    *dump = std::malloc(needed_bytes);
    return *dump ? etf_write_memory(from, *dump, needed_bytes, size_bytes) : ETF_ERROR_MEMORY;
  }

  struct {
    bool detaches, block_is_opened;
  } detaching_ = {};
  BoardSpans board_;
  uint32_t method_ = 0;
  // What is optional hangs on pointers, so that the linker drops what the firmware does not use.
  decltype(&etf_detail_tag_run) tag_run_ = nullptr;
  decltype(&ValueLog::log) log_ = nullptr;
  decltype(&write_with_malloc) write_to_heap_ = nullptr;
  void (*release_)(void *) = nullptr;
  void *heap_log_ = nullptr;
};

} // namespace etfast::detail
#endif
