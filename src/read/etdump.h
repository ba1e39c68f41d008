// One ETDump: decoding its blocks and events, and checking all of it.
#ifndef ETF_READ_ETDUMP_H
#define ETF_READ_ETDUMP_H

#include "base/error.h"
#include "base/flatbuffer.h"
#include "base/input.h"

// Offsets may point to one table many times over, so a small file can describe a huge trace.
// All dumps found in a file draw on one budget, in proportion to the file's size.
typedef struct etf_budget {
  int64_t items, text_bytes;
  const etf_inputs *inputs; // For etf_inputs_pace, which counts on from one file to the next.
  size_t unreleased_events;
} etf_budget;

void etf_budget_renew(etf_budget *budget, const etf_inputs *inputs, size_t file_bytes);

typedef struct etf_dump {
  const uint8_t *data; // From the root offset on; a size prefix stands before it.
  uint32_t size_bytes;
  bool has_prefix;
  etf_fb_vector blocks;
  uint64_t event_count, first_tick;
} etf_dump;

// Checks everything that `dump->data` leads to within `dump->size_bytes`, and fills in the rest.
// `*reach` is how far the data really goes.
etf_status etf_dump_check(etf_dump *dump, etf_budget *budget, uint32_t *reach, etf_error *error);

// Fills in all but the footer's fields.
void etf_dump_block(const etf_dump *dump, size_t index, etf_block *block);

#endif
