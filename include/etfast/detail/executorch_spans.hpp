// A span as an EventTracerEntry, and the shortest way to begin and end one. Not API.
#pragma once

#include <etfast/recorder.h>

#include <executorch/runtime/core/event_tracer.h>

#include <cstddef>
#include <cstring>

namespace etfast::detail {

using ::executorch::runtime::EventTracer;
using ::executorch::runtime::EventTracerEntry;

// An entry begins with four words, of which `event_id` is the first two.
enum : size_t { kNameAt = 0, kSealAt = 4, kChainAt = 8 };
static_assert(offsetof(EventTracerEntry, event_id) == kNameAt &&
              offsetof(EventTracerEntry, chain_id) == kChainAt &&
              offsetof(EventTracerEntry, debug_handle) == kChainAt + 4);

template <typename Word> ETF_INLINE Word word_at(const void *object, size_t offset) {
  Word word;
  std::memcpy(&word, static_cast<const char *>(object) + offset, sizeof word);
  return word;
}

ETF_INLINE EventTracerEntry to_entry(const etf_span &span,
                                     ::executorch::runtime::DelegateDebugIdType type) {
  // Two stores rather than shifts.
  EventTracerEntry entry = {0, span.chain, span.instruction, span.start, type};
  std::memcpy(reinterpret_cast<char *>(&entry) + kNameAt, &span.name, 4);
  std::memcpy(reinterpret_cast<char *>(&entry) + kSealAt, &span.seal, 4);
  return entry;
}

ETF_INLINE etf_span to_span(const EventTracerEntry &entry) {
  return {entry.start_time, word_at<uint32_t>(&entry, kNameAt), word_at<uint32_t>(&entry, kSealAt),
          entry.chain_id, entry.debug_handle};
}

#if ETF_HAS_OS
ETF_INLINE uint64_t place_of(int32_t chain, uint32_t instruction) {
  return static_cast<uint32_t>(chain) | uint64_t{instruction} << 32;
}

ETF_INLINE uint64_t place_of(EventTracer &tracer) {
  return place_of(tracer.current_chain_id(), tracer.current_debug_handle());
}

// An entry is filled in halves, as the caller copies it on: smaller stores would stall that copy.
// The first has the id and the place; the second the start, and a type of 0.
ETF_INLINE void set_half(EventTracerEntry &entry, size_t index, uint64_t low, uint64_t high) {
  using Half = uint64_t __attribute__((vector_size(16)));
  static_assert(sizeof entry == 2 * sizeof(Half) &&
                offsetof(EventTracerEntry, start_time) == sizeof(Half) &&
                static_cast<int>(::executorch::runtime::DelegateDebugIdType::kNone) == 0);
  const Half half = {low, high};
  std::memcpy(reinterpret_cast<char *>(&entry) + index * sizeof half, &half, sizeof half);
}

// An OPERATOR_CALL that is left out has a seal and a chain of 0. In place of a time it has the
// cursor, which the kernel's span will move.
ETF_INLINE EventTracerEntry left_out_entry(const etf_recorder &recorder) {
  EventTracerEntry entry;
  set_half(entry, 0, 0, 0);
  set_half(entry, 1, reinterpret_cast<uintptr_t>(recorder.cursor), 0);
  return entry;
}

ETF_INLINE bool is_left_out(const EventTracerEntry &entry) {
  return word_at<uint64_t>(&entry, kSealAt) == 0;
}

ETF_INLINE bool was_rightly_left_out(const etf_recorder &recorder, const EventTracerEntry &entry) {
  return ETF_LIKELY(is_left_out(entry)) &&
         ETF_LIKELY(entry.start_time != reinterpret_cast<uintptr_t>(recorder.cursor));
}
#endif

#if ETF_HAS_COUNTER
// x86 takes operands from memory for nothing. So the empty assembly below keeps the compiler from
// spending an instruction on a load or an address that two uses could share.
#ifdef __x86_64__
#define ETF_DETAIL_UNSHARE_LOADS() asm volatile("" : : : "memory")
#define ETF_DETAIL_UNSHARE(value) asm("" : "+r"(value))
#else
#define ETF_DETAIL_UNSHARE_LOADS()
#define ETF_DETAIL_UNSHARE(value)
#endif

// The name's id and seal, as an entry has them, if `text` is known by its address.
ETF_INLINE bool find_event_id(const etf_recorder &recorder, const char *text, uint64_t &event_id) {
  size_t at = etf_detail_cache_offset(text);
  if (!ETF_LIKELY(word_at<uintptr_t>(recorder.name_cache, at) == reinterpret_cast<uintptr_t>(text)))
    return false;
  ETF_DETAIL_UNSHARE(at);
  event_id = word_at<uint64_t>(&recorder.name_cache[0].id, at);
  return true;
}

ETF_INLINE EventTracerEntry begin_entry(uint64_t event_id, EventTracer &tracer) {
  EventTracerEntry entry;
  set_half(entry, 0, event_id, place_of(tracer));
  set_half(entry, 1, etf_detail_read_counter(), 0);
  return entry;
}

// Together, these two refuse a span that does not lie within 2^32 counts after `base`.
#ifdef __x86_64__
// The counter comes in halves, and joining them would take longer than this.
ETF_INLINE bool read_counts_since(const uint64_t &base, uint64_t &counts) {
  using Half = uint32_t ETF_MAY_ALIAS;
  const auto *halves = reinterpret_cast<const Half *>(&base);
  bool is_near = false;
  asm volatile("rdtsc\n\t"
               "sub {%2, %k0|%k0, %2}\n\t"
               "sbb {%3, %%edx|edx, %3}"
               : "=&a"(counts), "=@ccz"(is_near)
               : "m"(halves[0]), "m"(halves[1])
               : "rdx");
  return is_near;
}

ETF_INLINE bool fits_short_span(uint64_t start, uint64_t end) {
  return start <= end;
}
#else
ETF_INLINE bool read_counts_since(const uint64_t &base, uint64_t &counts) {
  counts = etf_detail_read_counter() - base;
  return true;
}

ETF_INLINE bool fits_short_span(uint64_t start, uint64_t end) {
  return (start | end) >> 32 == 0;
}
#endif

// Appends a valid entry of chain 0 as a short span, or passes over one that is left out. If neither
// is possible, it changes nothing.
ETF_INLINE bool try_end_entry(etf_recorder *recorder, const EventTracerEntry &entry) {
  const uint64_t name = word_at<uint32_t>(&entry, kNameAt);
  // The chain is the upper half, so one comparison checks it, the seal and the recorder's state.
  if (!ETF_LIKELY((word_at<uint64_t>(&entry, kSealAt) ^ name) == recorder->entry_token)) {
    ETF_DETAIL_UNSHARE_LOADS();
    return was_rightly_left_out(*recorder, entry);
  }
  uint64_t end = 0;
  if (!ETF_LIKELY(read_counts_since(recorder->base, end)))
    return false;
  ETF_DETAIL_UNSHARE_LOADS();
  const uint64_t start = entry.start_time - recorder->base;
  if (!ETF_LIKELY(recorder->cursor < recorder->entry_room_end))
    return false;
  volatile auto *record = reinterpret_cast<etf_detail_short_span *>(recorder->cursor);
  *reinterpret_cast<volatile uint64_t *>(record) = word_at<uint64_t>(&entry, kChainAt) + name + 1;
  record->start = static_cast<uint32_t>(start);
  record->end = static_cast<uint32_t>(end);
  if (!ETF_LIKELY(fits_short_span(start, end)))
    return false;
  ETF_DETAIL_UNSHARE_LOADS();
  recorder->cursor += sizeof *record;
  return true;
}
#endif

} // namespace etfast::detail
