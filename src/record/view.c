// Taking a view of a recorder, and walking its blocks.
#include "record/view.h"

#include "record/log.h"

etf_status etf_view_take(etf_recorder *recorder, etf_view *view) {
  if (!recorder->log)
    return recorder->status ? recorder->status : ETF_ERROR_ARGUMENT;
  etf_log_settle(recorder);
#if ETF_HAS_OS
  if (recorder->hooks)
    recorder->hooks->before_view(recorder);
#endif
  if (recorder->settle_values)
    recorder->settle_values(recorder);
  etf_copy(&view->header, recorder->log, sizeof view->header);
  view->log = (uint8_t *)recorder->log;
  view->tensor_base = 0;
#if ETF_HAS_OS
  view->extra_records[0] = view->extra_records[1] = NULL;
#endif
  // Spans that are open in a living process did not crash.
  view->header.facts.open_span_count = 0;
  if (recorder->retention)
    recorder->retention->apply(recorder, &view->header);
  return ETF_OK;
}

void etf_walk_begin(etf_walk *walk, const etf_log_header *header, uint8_t *log) {
  walk->header = header;
  walk->log = log;
  walk->next_block = header->records_begin;
  walk->blocks_seen = 0;
  walk->bytes_left = 0;
  walk->wrap_at = header->cursor < header->tail ? header->wrap_at : 0;
}

etf_block_record *etf_walk_block(etf_walk *walk) {
  const etf_log_header *header = walk->header;
  if (walk->blocks_seen == header->facts.block_count)
    return NULL;
  uint32_t offset = walk->blocks_seen++ == header->pinned_blocks ? header->tail : walk->next_block;
  etf_block_record *block = (etf_block_record *)(walk->log + offset);
  walk->offset = offset + (uint32_t)sizeof *block;
  walk->bytes_left = block->records_bytes;
  walk->next_block = walk->offset + walk->bytes_left;
  if (walk->wrap_at && walk->next_block >= walk->wrap_at)
    walk->next_block -= walk->wrap_at - header->ring_begin;
  return block;
}

#if ETF_HAS_OS
void etf_view_drop_front(etf_view *view, uint32_t block_count) {
  etf_log_header *header = &view->header;
  etf_walk walk;
  etf_walk_begin(&walk, header, view->log);
  while (walk.blocks_seen < block_count)
    etf_walk_block(&walk);
  if (block_count > header->pinned_blocks)
    header->tail = walk.next_block;
  header->pinned_blocks = 0;
  header->facts.block_count -= block_count;
}
#endif
