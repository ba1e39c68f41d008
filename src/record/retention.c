// Keeping the last runs, or the slow ones. Each step changes one word of the header, in an order
// that leaves a valid log if the process dies between two of them.
#include "record/retention.h"

#include "record/latency.h"

#include <etfast/control.h>

enum { NAME_POOL_SHARE = 8 };

static bool is_wrapped(const etf_log_header *header) {
  return header->cursor < header->tail;
}

uint32_t etf_ring_used_bytes(const etf_log_header *header) {
  return header->cursor - header->tail +
         (is_wrapped(header) ? header->wrap_at - header->ring_begin : 0);
}

static void move_tail(etf_log_header *header, uint32_t tail) {
  if (is_wrapped(header) && tail >= header->wrap_at)
    tail -= header->wrap_at - header->ring_begin;
  header->tail = tail;
  ETF_PUBLISH();
}

static void wrap(etf_log_header *header) {
  header->wrap_at = header->cursor;
  ETF_PUBLISH();
  header->cursor = header->ring_begin;
  ETF_PUBLISH();
  move_tail(header, header->tail);
}

static const etf_block_record *oldest_block(const etf_recorder *recorder,
                                            const etf_log_header *header) {
  return (const etf_block_record *)((const uint8_t *)recorder->log + header->tail);
}

static bool has_finished_block(const etf_recorder *recorder) {
  const etf_log_header *header = recorder->log;
  return header->facts.block_count > header->pinned_blocks + (recorder->block != NULL);
}

static void release_oldest(const etf_recorder *recorder, etf_log_header *header) {
  const etf_block_record *block = oldest_block(recorder, header);
  header->facts.block_count--;
  header->run_count -= !(block->head & ETF_HEAD_SETUP);
  move_tail(header, header->tail + (uint32_t)sizeof *block + block->records_bytes);
}

static void evict_oldest(const etf_recorder *recorder, etf_log_header *header) {
  const etf_block_record *block = oldest_block(recorder, header);
  bool is_setup = block->head & ETF_HEAD_SETUP;
  uint32_t end = header->tail + (uint32_t)sizeof *block + block->records_bytes;
  // Setup blocks at the very front stay, as long as they leave the ring half of its memory.
  if (is_setup && header->tail == header->ring_begin && !header->facts.losses.evicted_runs &&
      end - header->records_begin <= (recorder->records_end - header->records_begin) / 2) {
    header->ring_begin = end;
    ETF_PUBLISH();
    header->tail = end;
    header->pinned_blocks++;
    return;
  }
  header->facts.losses.evicted_runs += !is_setup;
  header->facts.losses.evicted_events += block->event_count;
  release_oldest(recorder, header);
}

void etf_ring_release(etf_recorder *recorder, uint32_t count) {
  while (count--)
    release_oldest(recorder, recorder->log);
  // An empty ring starts again at its front, whose pages are warm.
  if (!recorder->log->facts.block_count)
    wrap(recorder->log);
  etf_log_refresh(recorder);
}

static bool free_some(etf_recorder *recorder) {
  if (!has_finished_block(recorder))
    return false;
#if ETF_HAS_OS
  if (recorder->hooks && recorder->hooks->drain)
    return recorder->hooks->drain(recorder);
#endif
  if (recorder->keep_last)
    evict_oldest(recorder, recorder->log);
  return recorder->keep_last != 0;
}

// Otherwise new names would take whatever eviction frees, until no run fits.
static uint32_t fence_names(etf_recorder *recorder) {
  const etf_log_header *header = recorder->log;
  return recorder->names_floor =
             ETF_MIN(recorder->records_end, header->size_bytes - header->names_bytes);
}

static bool make_room(etf_recorder *recorder, uint32_t size_bytes) {
  etf_log_header *header = recorder->log;
  // With only a latency threshold there is no ring.
  if (recorder->records_end == header->size_bytes)
    return false;
  uint32_t end = fence_names(recorder);
  // No point in evicting for a record that can never fit.
  if (header->ring_begin + size_bytes > end)
    return false;
  for (;;) {
    if (is_wrapped(header) ? header->cursor + size_bytes < header->tail
                           : header->cursor + size_bytes <= end)
      return true;
    bool can_wrap = header->tail > header->ring_begin + size_bytes ||
                    (header->tail == header->cursor && header->tail > header->ring_begin);
    if (!is_wrapped(header) && can_wrap)
      wrap(header);
    else if (!free_some(recorder))
      return false;
  }
}

static void apply(etf_recorder *recorder, etf_log_header *header) {
  if (recorder->slower_than_ticks && recorder->block && !(recorder->block->head & ETF_HEAD_SETUP) &&
      etf_open_run_ticks(recorder) <= recorder->slower_than_ticks) {
    etf_log_remove_open_block(recorder, header);
    header->facts.losses.fast_runs++;
  }
  while (recorder->keep_last && header->run_count > recorder->keep_last) {
    fence_names(recorder);
    evict_oldest(recorder, header);
  }
}

static uint32_t ring_end(uint32_t size_bytes) {
  return size_bytes - size_bytes / NAME_POOL_SHARE / 8 * 8;
}

bool etf_ring_can_wrap(const etf_recorder *recorder, uint32_t size_bytes) {
  const etf_log_header *header = recorder->log;
  return recorder->records_end != header->size_bytes && !is_wrapped(header) &&
         header->tail > header->ring_begin + size_bytes;
}

void etf_ring_follow_growth(etf_recorder *recorder, uint32_t old_size_bytes) {
  etf_log_header *header = recorder->log;
  uint8_t *log = (uint8_t *)header;
  const bool is_ring = recorder->records_end != old_size_bytes;
  recorder->records_end = is_ring ? ring_end(header->size_bytes) : header->size_bytes;
  recorder->names_floor = 0;
  if (!is_wrapped(header))
    return;
  // The newer records move behind the older ones, where the room now is.
  const uint32_t distance = header->wrap_at - header->ring_begin;
  etf_copy(log + header->wrap_at, log + header->ring_begin, header->cursor - header->ring_begin);
  uint8_t *block = (uint8_t *)recorder->block;
  if (block && block >= log + header->ring_begin && block < log + header->cursor)
    recorder->block = (etf_block_record *)(block + distance);
  ETF_PUBLISH();
  header->cursor += distance;
}

static const etf_retention_hooks hooks = {make_room, apply};

void etf_ring_enable(etf_recorder *recorder) {
  uint32_t size_bytes = recorder->log->size_bytes;
  recorder->retention = &hooks;
  etf_log_settle(recorder);
  if (recorder->records_end == size_bytes)
    recorder->records_end = ETF_MAX(ring_end(size_bytes), recorder->log->cursor);
  etf_log_refresh(recorder);
}

etf_status etf_set_keep_last(etf_recorder *recorder, uint32_t count) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
#if ETF_HAS_OS
  if (count && recorder->host.drain)
    return ETF_ERROR_ARGUMENT;
#endif
  recorder->keep_last = count;
  if (count)
    etf_ring_enable(recorder);
  return ETF_OK;
}

void etf_set_keep_slower_than(etf_recorder *recorder, uint64_t ticks) {
  recorder->slower_than_ticks = ticks;
  recorder->retention = &hooks;
}
