// A whole dump from views of one or more logs:
//
//   header | block offsets | vtables | blocks | each view's names | footer
#ifndef ETF_WRITE_DUMP_H
#define ETF_WRITE_DUMP_H

#include "format/etdump.h"
#include "record/view.h"

// All that stands before the count of blocks, but for the size prefix.
extern const uint32_t etf_dump_header[ETF_BLOCK_COUNT_POSITION / 4 - 1];

// A block's table lies this far into its bytes, behind its vtable.
#define ETF_BLOCK_TABLE_OFFSET 12

uint64_t etf_block_dump_bytes(const etf_block_record *block);

typedef struct etf_dump_plan {
  const etf_view *views;
  size_t view_count;
  uint32_t block_count, has_values;
  uint32_t vtables, blocks, names, footer, size_bytes; // Positions, and the end.
} etf_dump_plan;

// Lays the dump out from the blocks' totals, without looking at an event.
etf_status etf_dump_lay_out(etf_dump_plan *plan, const etf_view *views, size_t view_count);

// `memory` must hold plan->size_bytes.
void etf_dump_to_memory(const etf_dump_plan *plan, void *memory);
etf_status etf_dump_to_stream(const etf_dump_plan *plan, const etf_stream *stream);

// How many of the view's blocks, from the first, make a dump of at most `capacity_bytes`.
uint32_t etf_dump_blocks_that_fit(const etf_view *view, uint64_t capacity_bytes);

#endif
