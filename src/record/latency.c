// The runtime ends a run with a span like any other, so the latency is found by a walk.
#include "record/latency.h"

#include "record/view.h"

uint64_t etf_open_run_ticks(const etf_recorder *recorder) {
  const etf_block_record *block = recorder->block;
  etf_walk walk;
  etf_walk_begin(&walk, recorder->log, (uint8_t *)recorder->log);
  walk.offset = (uint32_t)((const uint8_t *)(block + 1) - walk.log);
  walk.bytes_left = block->records_bytes;
  uint64_t base = block->base, first = UINT64_MAX, last = 0;
  for (const etf_record *record; (record = etf_walk_record(&walk));) {
    uint64_t start, end;
    if (etf_record_kind(record) == ETF_RECORD_SHORT_SPAN) {
      start = base + ((const etf_detail_short_span *)record)->start;
      end = base + ((const etf_detail_short_span *)record)->end;
    } else if (etf_record_kind(record) == ETF_RECORD_SPAN) {
      start = ((const etf_span_record *)record)->start;
      end = base = ((const etf_span_record *)record)->end;
    } else {
      continue;
    }
    first = ETF_MIN(first, start);
    last = ETF_MAX(last, end);
  }
  return last > first ? etf_block_ticks(block, last) - etf_block_ticks(block, first) : 0;
}
