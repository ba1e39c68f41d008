// The shortest way for an operator's span on a microcontroller, where every instruction counts.
// Not API.
#pragma once

#include <etfast/control.h>
#include <etfast/detail/executorch_spans.hpp>

#if !ETF_HAS_OS
namespace etfast::detail {

class BoardSpans {
public:
  // Options that must see every span take the usual path.
  void begin_run(const etf_recorder &recorder) {
    etf_detail_check_names(&recorder, &names_);
    const bool is_plain = !recorder.open_span && !recorder.now.operator_pattern &&
                          recorder.run_state == ETF_DETAIL_RECORDING &&
                          recorder.counter == ETF_HAS_CYCLE_COUNTER;
    chain_ = is_plain ? 0 : kNoChain;
    call_text_ = this; // No name lies there.
  }

  __attribute__((always_inline)) bool takes(int32_t chain) const { return chain == chain_; }

  __attribute__((always_inline)) const etf_detail_known_name *find(const char *text) {
    const etf_detail_known_name *known = names_.items;
    names_.items[ETF_DETAIL_KNOWN_NAMES].text = text;
    while (known->text != text)
      known++;
    return known;
  }

  // All that a name which `needs` nothing takes.
  ETF_INLINE EventTracerEntry begin(etf_recorder &recorder, int64_t event_id, EventTracer &tracer) {
    const uint64_t ticks = now(recorder);
    return {event_id, 0, tracer.current_debug_handle(), ticks, kNoDelegate};
  }

  __attribute__((always_inline)) EventTracerEntry start(etf_recorder &recorder, const char *text,
                                                        EventTracer &tracer) {
    // To read the clock for a call that will be left out would cost most of what that saves.
    if (text == call_text_ && !is_bare_[tracer.current_debug_handle() % kBareCount]) {
      kind_ = 0;
      return {call_id_, 0, tracer.current_debug_handle(), recorder.last_ticks, kNoDelegate};
    }
    const etf_detail_known_name *known = find(text);
    if (!still_holds(known, text))
      known = etf_detail_learn_name(&recorder, &names_, text);
    kind_ = static_cast<uint8_t>(known->needs / ETF_DETAIL_KIND_UNIT);
    if (!ETF_LIKELY(kind_ != ETF_DETAIL_CALL_KIND)) {
      call_text_ = text;
      call_id_ = known->event_id;
    }
    return begin(recorder, known->event_id, tracer);
  }

  // False if the entry must go to end_slowly.
  __attribute__((always_inline)) bool try_end(etf_recorder &recorder,
                                              const EventTracerEntry &entry) {
    const uint32_t mark = mark_of(recorder, entry);
    if (!ETF_LIKELY(mark == ETF_DETAIL_SHORT_MARK))
      return mark == ETF_DETAIL_CALL_MARK && kind_ == ETF_DETAIL_KERNEL_KIND;
    return try_append(recorder, static_cast<uint32_t>(entry.event_id), entry, now(recorder));
  }

  void end_slowly(etf_recorder &recorder, const EventTracerEntry &entry) {
    const auto name = static_cast<uint32_t>(entry.event_id);
    const uint32_t mark = mark_of(recorder, entry);
    if (mark == ETF_DETAIL_CALL_MARK) {
      is_bare_[entry.debug_handle % kBareCount] = true;
      now(recorder);
    }
    // After a reset that did not go through the adapter, its names are stale.
    if (names_.token != recorder.token)
      chain_ = kNoChain;
    if (mark == ETF_DETAIL_SHORT_MARK || mark == ETF_DETAIL_CALL_MARK)
      etf_detail_append(&recorder, name, 0, entry.debug_handle, entry.start_time,
                        recorder.last_ticks);
    else
      etf_span_end(&recorder, {entry.start_time, name, static_cast<uint32_t>(entry.event_id >> 32),
                               entry.chain_id, entry.debug_handle});
  }

private:
  static constexpr int32_t kNoChain = INT32_MIN;
  static constexpr uint32_t kBareCount = 128;
  static constexpr auto kNoDelegate = ::executorch::runtime::DelegateDebugIdType::kNone;
  using Word = uint32_t ETF_MAY_ALIAS;

  ETF_INLINE uint32_t mark_of(const etf_recorder &recorder, const EventTracerEntry &entry) {
    return static_cast<uint32_t>(entry.event_id ^ entry.event_id >> 32) ^ recorder.token;
  }

  ETF_INLINE uint64_t now(etf_recorder &recorder) {
#if ETF_HAS_CYCLE_COUNTER
    Word *last = reinterpret_cast<Word *>(&recorder.last_ticks);
    const auto low = static_cast<uint32_t>(ETF_CYCLE_COUNTER);
    if (!ETF_NEARLY_ALWAYS(low >= last[0])) {
      __asm__ volatile(""); // A branch is shorter than the conditional instructions would be.
      last[1]++;
    }
    last[0] = low;
    return uint64_t{last[1]} << 32 | low;
#else
    const uint64_t ticks = recorder.clock();
    return recorder.last_ticks += (ticks - recorder.last_ticks) & ~recorder.clock_lacks;
#endif
  }

  // A difference ends this at the latest with the word that holds the end of the text.
  ETF_INLINE bool still_holds(const etf_detail_known_name *known, const char *text) {
    uint32_t left = known->needs % ETF_DETAIL_KIND_UNIT;
    if (!left || left == ETF_DETAIL_UNKNOWN_TEXT)
      return !left;
    const auto *word = reinterpret_cast<const Word *>(reinterpret_cast<uintptr_t>(text) / 4 * 4);
    for (const Word *copy = known->words; *word++ == *copy++;)
      if (!--left)
        return true;
    return false;
  }

  ETF_INLINE bool try_append(etf_recorder &recorder, uint32_t name, const EventTracerEntry &entry,
                             uint64_t end) {
    uint8_t *cursor = recorder.cursor;
    const uint64_t start = entry.start_time - recorder.base;
    end -= recorder.base;
    if ((start | end) >> 32 || cursor + sizeof(etf_detail_short_span) > recorder.room_end)
      return false;
    *reinterpret_cast<etf_detail_short_span *>(cursor) = {
        name + 1, entry.debug_handle, static_cast<uint32_t>(start), static_cast<uint32_t>(end)};
    recorder.cursor = cursor += sizeof(etf_detail_short_span);
    if (!ETF_FAVOUR_SPEED && !ETF_HAS_CYCLE_COUNTER) {
      Word *totals = reinterpret_cast<Word *>(recorder.block) + ETF_DETAIL_BLOCK_TOTALS_AT / 4;
      totals[0] += sizeof(etf_detail_short_span);
      totals[1]++;
      totals[2] += ETF_DETAIL_SPAN_TABLE_BYTES;
    }
    // A board's log may be read from its memory at any moment, so its header follows each span.
    __asm__ volatile("" : : : "memory");
    auto *log = reinterpret_cast<uint8_t *>(recorder.log);
    *reinterpret_cast<Word *>(log + ETF_DETAIL_LOG_CURSOR_AT) = static_cast<uint32_t>(cursor - log);
    return true;
  }

  int32_t chain_ = kNoChain; // The one whose spans take this path.
  uint8_t kind_ = 0;         // Of the span that began last.
  // At ETF_PROFILE_KERNELS: the runtime's literal "OPERATOR_CALL", which is checked once a run.
  const void *call_text_ = nullptr;
  int64_t call_id_ = 0;
  // Whether a call at this instruction has had no kernel's span. To share one costs a clock
  // reading.
  bool is_bare_[kBareCount] = {};
  etf_detail_known_names names_ = {};
};

} // namespace etfast::detail
#endif
