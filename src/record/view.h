// A view is a log as a dump would show it: its bytes, and a header of its own that retention has
// been applied to. Walking one changes nothing.
#ifndef ETF_RECORD_VIEW_H
#define ETF_RECORD_VIEW_H

#include "format/log.h"

typedef struct ETF_MAY_ALIAS etf_view {
  etf_log_header header;
  uint8_t *log;
  uint64_t tensor_base; // Added to tensor offsets, when sinks are joined.
#if ETF_HAS_OS
  // Optional, for the footer, after the log's own. The second is the drain's.
  const etf_tagged_record *extra_records[2];
#endif
} etf_view;

// Room for the view that a dump is written from, until the calling function returns.
#if ETF_HAS_OS
#define ETF_VIEW_STORAGE(recorder) (&(etf_view){.log = NULL})
#else
#define ETF_VIEW_STORAGE(recorder) ((etf_view *)(recorder)->view)
_Static_assert(sizeof(etf_view) == sizeof((etf_recorder *)0)->view, "the view fits");
#endif

// Brings the log's totals, clock mapping and sink up to date, and views it.
etf_status etf_view_take(etf_recorder *recorder, etf_view *view);

// Takes that many blocks off its front: at least the pinned ones. For hosts.
void etf_view_drop_front(etf_view *view, uint32_t block_count);

typedef struct etf_walk {
  const etf_log_header *header;
  uint8_t *log;
  uint32_t next_block, blocks_seen;
  uint32_t offset, bytes_left; // Within the current block.
  uint32_t wrap_at;            // 0 unless the ring is wrapped.
} etf_walk;

void etf_walk_begin(etf_walk *walk, const etf_log_header *header, uint8_t *log);

// The next block, or null. Its records need not be walked.
etf_block_record *etf_walk_block(etf_walk *walk);

// The current block's next record, or null.
static inline etf_record *etf_walk_record(etf_walk *walk) {
  if (!walk->bytes_left)
    return NULL;
  if (walk->offset == walk->wrap_at)
    walk->offset = walk->header->ring_begin;
  etf_record *record = (etf_record *)(walk->log + walk->offset);
  uint32_t size = etf_record_bytes(record);
  walk->offset += size;
  walk->bytes_left -= size;
  return record;
}

// Maps a reading of the block's clock to ticks. It never decreases, so children stay in parents.
ETF_INLINE uint64_t etf_block_ticks(const etf_block_record *block, uint64_t count) {
#if ETF_HAS_OS
  if (block->scale) {
    int64_t counts = (int64_t)(count - block->base);
#ifdef __SIZEOF_INT128__
    __extension__ typedef __int128 wide;
    return block->origin_ticks + (uint64_t)((wide)counts * (int64_t)block->scale >> 32);
#else
    uint64_t low = (uint32_t)counts, high = (uint64_t)(counts >> 32);
    return block->origin_ticks + high * block->scale + low * (block->scale >> 32) +
           (low * (uint32_t)block->scale >> 32);
#endif
  }
#endif
  (void)block;
  return count;
}

#endif
