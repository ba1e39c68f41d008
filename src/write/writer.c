// The public ways to write one recorder's dump.
#include <etfast/writer.h>

#include "write/dump.h"

static etf_status plan_dump(etf_recorder *recorder, etf_view *view, etf_dump_plan *plan) {
  etf_status status = etf_view_take(recorder, view);
  return status == ETF_OK ? etf_dump_lay_out(plan, view, 1) : status;
}

etf_status etf_etdump_size(etf_recorder *recorder, size_t *size_bytes) {
  etf_status status = etf_write_memory(recorder, NULL, 0, size_bytes);
  return *size_bytes ? ETF_OK : status;
}

etf_status etf_write_memory(etf_recorder *recorder, void *memory, size_t capacity_bytes,
                            size_t *size_bytes) {
  etf_view *view = ETF_VIEW_STORAGE(recorder);
  etf_dump_plan plan;
  etf_status status = plan_dump(recorder, view, &plan);
  *size_bytes = status == ETF_OK ? plan.size_bytes : 0;
  if (status != ETF_OK)
    return status;
  if (!memory || capacity_bytes < plan.size_bytes)
    return ETF_ERROR_FULL;
  etf_dump_to_memory(&plan, memory);
  return ETF_OK;
}

etf_status etf_write_etdump(etf_recorder *recorder, const etf_stream *stream) {
  etf_view *view = ETF_VIEW_STORAGE(recorder);
  etf_dump_plan plan;
  etf_status status = plan_dump(recorder, view, &plan);
  return status == ETF_OK ? etf_dump_to_stream(&plan, stream) : status;
}

static void drop_blocks_from(etf_view *view, uint32_t kept) {
  etf_log_facts *facts = &view->header.facts;
  etf_walk walk;
  etf_walk_begin(&walk, &view->header, view->log);
  for (const etf_block_record *block; (block = etf_walk_block(&walk));)
    if (walk.blocks_seen > kept) {
      facts->losses.dropped_runs++;
      facts->losses.dropped_events += block->event_count;
    }
  facts->block_count = kept;
  if (!kept)
    view->header.has_values = false;
}

etf_status etf_write_in_place(etf_recorder *recorder, void **dump, size_t *size_bytes) {
  etf_view *view = ETF_VIEW_STORAGE(recorder);
  etf_dump_plan plan;
  *dump = NULL;
  *size_bytes = 0;
  etf_status status = etf_view_take(recorder, view);
  if (status != ETF_OK)
    return status;
  if (!recorder->dump_room_bytes)
    return ETF_ERROR_FULL;
  drop_blocks_from(view, etf_dump_blocks_that_fit(view, recorder->dump_room_bytes));
  if (etf_dump_lay_out(&plan, view, 1) != ETF_OK || plan.size_bytes > recorder->dump_room_bytes)
    return ETF_ERROR_FULL;
  etf_dump_to_memory(&plan, recorder->dump_room);
  *dump = recorder->dump_room;
  *size_bytes = plan.size_bytes;
  return ETF_OK;
}
