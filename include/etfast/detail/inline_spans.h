// The inlined part of a span: one branch a side decides whether the raw counter, a plain log and
// a valid span make the short way possible. Included by recorder.h only.
#ifndef ETFAST_DETAIL_INLINE_SPANS_H
#define ETFAST_DETAIL_INLINE_SPANS_H

ETF_BEGIN_DECLS

// The slow paths take and return scalars, which keeps a span in registers on the fast ones.
ETF_API uint32_t etf_detail_find_name(etf_recorder *recorder, const char *text);
ETF_API uint64_t etf_detail_begin(etf_recorder *recorder, uint32_t name, int32_t chain,
                                  uint32_t instruction);
ETF_API etf_status etf_detail_end(etf_recorder *recorder, uint32_t name, uint32_t seal,
                                  int32_t chain, uint32_t instruction, uint64_t start);
ETF_API etf_status etf_detail_append(etf_recorder *recorder, uint32_t name, int32_t chain,
                                     uint32_t instruction, uint64_t start, uint64_t end);

#if !ETF_HAS_OS
// The adapter's names on a board, by their address. Memory may have been reused for another name,
// so each has a copy of the aligned words that hold its text; none if that cannot change.
enum { ETF_DETAIL_KNOWN_NAMES = 10, ETF_DETAIL_KNOWN_WORDS = 12, ETF_DETAIL_UNKNOWN_TEXT = 255 };
// Only at ETF_PROFILE_KERNELS does a name have a kind.
enum { ETF_DETAIL_KERNEL_KIND = 1, ETF_DETAIL_CALL_KIND = 2, ETF_DETAIL_KIND_UNIT = 256 };
// The seal of a span on this path is marked: as a plain one's, or as that of a call to leave out.
enum { ETF_DETAIL_SHORT_MARK = 4, ETF_DETAIL_CALL_MARK = 8 };
enum { ETF_DETAIL_BLOCK_TOTALS_AT = 12, ETF_DETAIL_SPAN_TABLE_BYTES = 40 };

typedef struct etf_detail_known_name {
  const char *text;
  uint32_t needs;   // The number of words to compare, plus its kind in that unit.
  int64_t event_id; // Its id, and above that its seal.
  uint32_t words[ETF_DETAIL_KNOWN_WORDS];
} etf_detail_known_name;

typedef struct etf_detail_known_names {
  etf_detail_known_name items[ETF_DETAIL_KNOWN_NAMES + 1]; // A search ends at the last.
  uint32_t token, turn;
  uintptr_t constant_begin, constant_end;
  bool has_kinds;
} etf_detail_known_names;

// As a run begins, it forgets what no longer holds.
void etf_detail_check_names(const etf_recorder *recorder, etf_detail_known_names *names);
const etf_detail_known_name *etf_detail_learn_name(etf_recorder *recorder,
                                                   etf_detail_known_names *names, const char *text);

// Keeps a method's name, and samples later runs apart from other methods'. `id` gets 0 for null.
etf_status etf_detail_name_method(etf_recorder *recorder, const char *name, uint32_t *id);
// Says which method the open block is a run of.
void etf_detail_tag_run(etf_recorder *recorder, uint32_t method, bool is_untraced);
// Counts a value that came to firmware that has no code to log it.
etf_status etf_detail_lose_value(etf_recorder *recorder);
#endif

ETF_END_DECLS

// Matches no token, since every token has its top bit; and is not 0, which would mean "skipped".
enum { ETF_DETAIL_NO_SEAL = 3 };

enum { ETF_DETAIL_LOG_CURSOR_AT = 32 }; // In the log's header.

#if ETF_HAS_OS
// Derives the adapter's switches.
ETF_INLINE void etf_detail_aim_entries(etf_recorder *recorder) {
  const bool kernels = recorder->fast_kernels && !recorder->watches_call;
  recorder->entry_token =
      kernels && !recorder->now.ordered ? recorder->token : recorder->fast_token;
  recorder->entry_chain_floor = UINT32_MAX - (recorder->fast_spans || kernels);
}
#endif

ETF_INLINE size_t etf_detail_cache_slot(const char *text) {
  return ((uintptr_t)text >> 3) & (ETF_DETAIL_CACHE_SLOTS - 1);
}

// Where that slot is, by arithmetic that compilers turn into two instructions rather than five.
ETF_INLINE size_t etf_detail_cache_offset(const char *text) {
  const size_t entry_bytes = sizeof(etf_detail_cached_name);
  return entry_bytes == 16 ? (uintptr_t)text * 2 & (ETF_DETAIL_CACHE_SLOTS - 1) * entry_bytes
                           : etf_detail_cache_slot(text) * entry_bytes;
}

ETF_INLINE uint32_t etf_detail_name(etf_recorder *recorder, const char *text) {
#if ETF_FAVOUR_SPEED || ETF_HAS_CYCLE_COUNTER
  const void *entry = (const char *)recorder->name_cache + etf_detail_cache_offset(text);
  const etf_detail_cached_name *cached = (const etf_detail_cached_name *)entry;
  if (ETF_LIKELY(cached->key == (uintptr_t)text))
    return cached->id;
#endif
  return etf_detail_find_name(recorder, text);
}

ETF_INLINE etf_span etf_detail_no_span(void) {
  // Field by field, since an initialiser becomes a call to memset, which a board may not have.
  etf_span span;
  span.start = 0;
  span.name = span.seal = span.instruction = 0;
  span.chain = ETF_NO_CHAIN;
  return span;
}

ETF_INLINE etf_span etf_detail_stale_span(void) {
  etf_span span = etf_detail_no_span();
  span.seal = ETF_DETAIL_NO_SEAL;
  return span;
}

#if ETF_HAS_COUNTER
ETF_INLINE uint64_t etf_detail_now(etf_recorder *recorder) {
  (void)recorder;
  return etf_detail_read_counter();
}
#elif ETF_HAS_CYCLE_COUNTER
// A reading below the last one has wrapped.
ETF_INLINE uint64_t etf_detail_now(etf_recorder *recorder) {
  const uint32_t low = (uint32_t)(ETF_CYCLE_COUNTER);
  const uint32_t high =
      (uint32_t)(recorder->last_ticks >> 32) + (low < (uint32_t)recorder->last_ticks);
  return recorder->last_ticks = (uint64_t)high << 32 | low;
}
#endif

// A span's seal is its name XOR the recorder's token: one comparison at its end rules out a span
// that is stale, uninitialised or another recorder's.
ETF_INLINE etf_span etf_detail_span(etf_recorder *recorder, bool fast, uint32_t name, uint32_t seal,
                                    int32_t chain, uint32_t instruction) {
  etf_span span = {0, name, seal, chain, instruction};
#if ETF_INLINES_SPANS
  if (ETF_LIKELY(fast)) {
    span.start = etf_detail_now(recorder);
    return span;
  }
#endif
  (void)fast;
  span.start = etf_detail_begin(recorder, name, chain, instruction);
  return span;
}

ETF_INLINE bool etf_detail_is_short(const etf_recorder *recorder, int32_t chain, uint64_t start,
                                    uint64_t end) {
  return ETF_LIKELY(((start - recorder->base) | (end - recorder->base)) >> 32 == 0) &&
         ETF_LIKELY((uint32_t)chain + 1 <= 1);
}

ETF_INLINE void etf_detail_store_short(const etf_recorder *recorder, void *to, uint32_t name,
                                       int32_t chain, uint32_t instruction, uint64_t start,
                                       uint64_t end) {
  // Volatile, or the compiler spends six more instructions on making one vector store of these.
  volatile etf_detail_short_span *record = (etf_detail_short_span *)to;
  const uint64_t base = recorder->base;
  record->head = name + ((uint32_t)chain + 1);
  record->instruction = instruction;
  record->start = (uint32_t)(start - base);
  record->end = (uint32_t)(end - base);
}

ETF_INLINE bool etf_detail_try_append(etf_recorder *recorder, uint32_t name, int32_t chain,
                                      uint32_t instruction, uint64_t start, uint64_t end) {
  uint8_t *cursor = recorder->cursor;
  if (!ETF_LIKELY(etf_detail_is_short(recorder, chain, start, end) &&
                  (uintptr_t)cursor + sizeof(etf_detail_short_span) <=
                      (uintptr_t)recorder->room_end))
    return false;
  etf_detail_store_short(recorder, cursor, name, chain, instruction, start, end);
  recorder->cursor = cursor + sizeof(etf_detail_short_span);
  return true;
}

ETF_INLINE void etf_set_instruction(etf_recorder *recorder, int32_t chain, uint32_t instruction) {
  recorder->chain = chain;
  recorder->instruction = instruction;
}

ETF_INLINE etf_span etf_span_begin_always(etf_recorder *recorder, const char *name, int32_t chain,
                                          uint32_t instruction) {
  if (!ETF_LIKELY(ETF_INLINES_SPANS && recorder->fast_spans) &&
      recorder->run_state == ETF_DETAIL_MUTED)
    return etf_detail_no_span();
  uint32_t id = etf_detail_name(recorder, name);
  return etf_detail_span(recorder, recorder->fast_spans, id, id ^ recorder->token, chain,
                         instruction);
}

ETF_INLINE etf_span etf_span_begin(etf_recorder *recorder, const char *name) {
  if (!ETF_LIKELY(recorder->operators))
    return etf_detail_no_span();
  uint32_t id = etf_detail_name(recorder, name);
  return etf_detail_span(recorder, recorder->fast_spans, id, id ^ recorder->token, recorder->chain,
                         recorder->instruction);
}

ETF_INLINE etf_span etf_span_begin_registered(etf_recorder *recorder, etf_name name) {
  if (!ETF_LIKELY(recorder->fast_operators)) {
    if (!recorder->operators)
      return etf_detail_no_span();
    // The slow path may look at the name, so another recorder's must not get there.
    if ((name.id ^ name.seal) != recorder->identity)
      return etf_detail_stale_span();
  }
  return etf_detail_span(recorder, recorder->fast_operators, name.id,
                         name.seal ^ recorder->identity ^ recorder->token, recorder->chain,
                         recorder->instruction);
}

ETF_INLINE bool etf_detail_ends_inline(const etf_recorder *recorder, uint32_t token) {
  return ETF_HAS_OS ? token == recorder->fast_token
                    : token == recorder->token && recorder->fast_spans;
}

// A board's log may be read from its memory at any moment, so its header follows each span.
ETF_INLINE etf_status etf_detail_appended(etf_recorder *recorder) {
  if (ETF_HAS_CYCLE_COUNTER) {
    uint8_t *log = (uint8_t *)recorder->log;
    const uint32_t cursor = (uint32_t)(recorder->cursor - log);
    void *field = log + ETF_DETAIL_LOG_CURSOR_AT;
    *(volatile uint32_t *)field = cursor;
  }
  return ETF_OK;
}

ETF_INLINE etf_status etf_span_end(etf_recorder *recorder, etf_span span) {
#if ETF_INLINES_SPANS
  if (ETF_LIKELY(etf_detail_ends_inline(recorder, span.name ^ span.seal))) {
    uint64_t end = etf_detail_now(recorder);
    if (etf_detail_try_append(recorder, span.name, span.chain, span.instruction, span.start, end))
      return etf_detail_appended(recorder);
    return etf_detail_append(recorder, span.name, span.chain, span.instruction, span.start, end);
  }
#endif
  if (span.name == span.seal)
    return ETF_SKIPPED;
  return etf_detail_end(recorder, span.name, span.seal, span.chain, span.instruction, span.start);
}

#endif
