// Appending to the log: reserve, fill, commit. Internal to the recorder and its host layer.
#ifndef ETF_RECORD_LOG_H
#define ETF_RECORD_LOG_H

#include "format/log.h"

// A function with several callers: inlined for speed, or kept in one copy for size.
#if ETF_FAVOUR_SPEED
#define ETF_HOT static inline __attribute__((always_inline))
#else
#define ETF_HOT static __attribute__((noinline))
#endif

// Whether short spans are appended without their block's totals, which etf_log_settle makes up.
#define ETF_DEFERS_TOTALS (ETF_FAVOUR_SPEED || ETF_INLINES_SPANS)

_Static_assert(offsetof(etf_log_header, cursor) == ETF_DETAIL_LOG_CURSOR_AT,
               "inlined spans set it");

typedef struct etf_retention_hooks {
  // Evicts until `size_bytes` are free at the cursor, which it may wrap.
  bool (*make_room)(etf_recorder *recorder, uint32_t size_bytes);
  // Treats the open block as finished, and takes from `header` the runs that are not to be kept.
  void (*apply)(etf_recorder *recorder, etf_log_header *header);
} etf_retention_hooks;

typedef struct etf_budget_hooks {
  // How many runs the turn's current window has. It comes before each of the group's runs.
  uint32_t (*window_length)(etf_recorder *recorder, etf_detail_turn *turn);
  // Takes note of what that run cost, as its block is closed.
  void (*weigh_run)(etf_recorder *recorder);
} etf_budget_hooks;

// As in etf_block_record.
typedef struct etf_block_mapping {
  uint64_t origin_ticks, scale;
} etf_block_mapping;

typedef struct etf_host_hooks {
  // The first two make the log larger, and may move it, if that is allowed and the better way to
  // room for a record at the cursor, or for a name; the third faults pages in up to an offset.
  bool (*grow_for_record)(etf_recorder *recorder, uint32_t size_bytes);
  bool (*grow_for_name)(etf_recorder *recorder, uint32_t size_bytes);
  void (*touch)(etf_recorder *recorder, uint32_t end);
  bool (*is_constant)(etf_recorder *recorder, uintptr_t address);
  void (*close_block)(etf_recorder *recorder);
  etf_block_mapping (*prepare_block)(etf_recorder *recorder);
  void (*begin_detailed_run)(etf_recorder *recorder, const char *name);
  void (*before_view)(etf_recorder *recorder);
  // Null unless draining. Writes out and frees the blocks before the open one.
  bool (*drain)(etf_recorder *recorder);
} etf_host_hooks;

// The low bits of a token are free for the kind of span that a seal was made for.
enum { ETF_SEAL_SPAN, ETF_SEAL_DELEGATE_NAME, ETF_SEAL_DELEGATE_ID, ETF_SEAL_NONE };

// A token always has it, so that a zeroed span never matches.
#define ETF_TOKEN_TOP_BIT UINT32_C(0x80000000)

#define ETF_LOSS(field) offsetof(etf_losses, field)

// Counts one loss, remembers `status` if it is the first error, and returns it.
etf_status etf_log_lose(etf_recorder *recorder, size_t loss, etf_status status);

// Counts an event that came while nothing is being recorded, unless that was asked for.
etf_status etf_log_refuse(etf_recorder *recorder);

// Adds inlined spans to the open block's totals, and publishes the cursor.
#if ETF_DEFERS_TOTALS
void etf_log_settle(etf_recorder *recorder);
#else
#define etf_log_settle(recorder) ((void)0) // Nothing is inlined here.
#endif

// Recomputes the recorder's cached cursor, room and fast-path switches from the settled log.
void etf_log_refresh(etf_recorder *recorder);

static inline void etf_log_forget_cached_names(etf_recorder *recorder) {
  etf_zero(recorder->name_cache, sizeof recorder->name_cache);
  // A null name hits the first empty entry, which must then give a valid span without a name.
  recorder->name_cache[0].seal = recorder->token;
#if ETF_HAS_OS
  recorder->call_text = (const char *)recorder; // No name lies there.
#endif
}

// Makes open spans stale.
void etf_log_new_token(etf_recorder *recorder);

// Whether `size_bytes` are now free at the cursor of the settled log. On a host, this, reserving
// and interning may move the log.
bool etf_log_make_room(etf_recorder *recorder, uint32_t size_bytes);

// Room for a record in the open block, or null: then the caller returns etf_log_refuse.
void *etf_log_reserve_slowly(etf_recorder *recorder, uint32_t size_bytes);
static inline void *etf_log_reserve(etf_recorder *recorder, uint32_t size_bytes) {
  if (ETF_LIKELY((uintptr_t)recorder->room_end - (uintptr_t)recorder->cursor >= size_bytes))
    return recorder->cursor;
  return etf_log_reserve_slowly(recorder, size_bytes);
}

// Makes the reserved record part of the log. `table_bytes` is etf_record_table_bytes of it.
static inline void etf_log_commit(etf_recorder *recorder, uint32_t size_bytes,
                                  uint32_t table_bytes) {
  etf_block_record *block = recorder->block;
  block->records_bytes += size_bytes;
  block->event_count += table_bytes != 0;
  block->table_bytes += table_bytes;
#if ETF_DEFERS_TOTALS
  recorder->settled += size_bytes;
#endif
  recorder->cursor += size_bytes;
  ETF_PUBLISH();
  recorder->log->cursor = (uint32_t)(recorder->cursor - (uint8_t *)recorder->log);
}

// Finishes the open block, if any. A refresh must follow before anything is recorded.
void etf_log_close_block(etf_recorder *recorder);

// After a block was closed, with none to follow yet. While recording is off, nothing is lost.
static inline void etf_log_await_block(etf_recorder *recorder) {
  const bool is_off = recorder->now.off || recorder->next.off;
  recorder->run_state = is_off ? ETF_DETAIL_MUTED : ETF_DETAIL_NO_RUN;
  recorder->sampled = recorder->operators = !is_off;
}

// Takes the open block out of `header`.
ETF_INLINE void etf_log_remove_open_block(const etf_recorder *recorder, etf_log_header *header) {
  header->cursor = (uint32_t)((uint8_t *)recorder->block - (uint8_t *)recorder->log);
  header->facts.block_count--;
  header->run_count--;
}

// ETF_OK if this run takes delegate events, and exactly one of `name` and `id` is set.
ETF_INLINE etf_status etf_log_admit_delegate(etf_recorder *recorder, const char *name, int32_t id) {
  if (!recorder->sampled)
    return ETF_SKIPPED;
  if ((name == NULL) == (id == ETF_NO_ID))
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_ARGUMENT);
  return ETF_OK;
}

// Room for a delegate event, zeroed but for its head and metadata; or null.
static inline etf_delegate_record *etf_log_reserve_delegate(etf_recorder *recorder, uint32_t head,
                                                            const void *metadata,
                                                            uint32_t metadata_bytes) {
  uint32_t size_bytes = ETF_DELEGATE_RECORD_BYTES(metadata_bytes);
  etf_delegate_record *record = etf_log_reserve(recorder, size_bytes);
  if (!record)
    return NULL;
  etf_zero(record, ETF_FAVOUR_SPEED && !metadata_bytes ? sizeof *record : size_bytes);
  if (!ETF_FAVOUR_SPEED || metadata_bytes)
    etf_copy(record + 1, metadata, metadata_bytes);
  record->span.head = ETF_HEAD(head, size_bytes);
  record->metadata_bytes = metadata_bytes;
  return record;
}

static inline void etf_log_commit_delegate(etf_recorder *recorder, uint32_t metadata_bytes) {
  uint32_t size_bytes = ETF_DELEGATE_RECORD_BYTES(metadata_bytes);
  etf_log_commit(recorder, size_bytes, ETF_DELEGATE_TABLE_BYTES(size_bytes));
}

// The settings for the next block, to be changed.
etf_detail_settings *etf_next_settings(etf_recorder *recorder);

// Whether nothing has been recorded or named yet, so that the log's layout may still change.
static inline bool etf_log_is_fresh(const etf_recorder *recorder) {
  return recorder->log && !recorder->block_serial && !recorder->retention &&
         recorder->log->names_bytes == ETF_LOST_NAME_ID + ETF_NAME_LINKS_BYTES;
}

#endif
