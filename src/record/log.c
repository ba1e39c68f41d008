// Room in the log, and what happens when there is none.
#include "record/log.h"

etf_status etf_log_lose(etf_recorder *recorder, size_t loss, etf_status status) {
  if (recorder->log)
    ++*(uint64_t *)((uint8_t *)&recorder->log->facts.losses + loss);
  if (!recorder->status)
    recorder->status = status;
  return status;
}

etf_status etf_log_refuse(etf_recorder *recorder) {
  if (recorder->run_state == ETF_DETAIL_MUTED)
    return ETF_SKIPPED;
  return etf_log_lose(recorder, ETF_LOSS(dropped_events),
                      recorder->run_state == ETF_DETAIL_NO_RUN ? ETF_ERROR_NO_RUN : ETF_ERROR_FULL);
}

#if ETF_DEFERS_TOTALS
void etf_log_settle(etf_recorder *recorder) {
  uint32_t bytes = (uint32_t)(recorder->cursor - recorder->settled);
  if (bytes) {
    uint32_t spans = bytes / sizeof(etf_detail_short_span);
    recorder->block->records_bytes += bytes;
    recorder->block->event_count += spans;
    recorder->block->table_bytes += spans * ETF_SPAN_TABLE_BYTES;
    recorder->settled = recorder->cursor;
    ETF_PUBLISH();
    recorder->log->cursor = (uint32_t)(recorder->cursor - (uint8_t *)recorder->log);
  }
}

#endif

ETF_HOT uint32_t room_end(const etf_recorder *recorder) {
  const etf_log_header *log = recorder->log;
  // A wrapped cursor stops short of the tail, since cursor == tail means empty.
  if (log->cursor < log->tail)
    return log->tail - 8;
  return ETF_MIN(recorder->records_end, log->size_bytes - log->names_bytes);
}

void etf_log_refresh(etf_recorder *recorder) {
  uint8_t *log = (uint8_t *)recorder->log;
  bool recording = recorder->run_state == ETF_DETAIL_RECORDING;
  uint32_t end = room_end(recorder);
  recorder->cursor = log + recorder->log->cursor;
#if ETF_DEFERS_TOTALS
  recorder->settled = recorder->cursor;
#endif
#if ETF_HAS_OS
  end = ETF_MIN(end, recorder->host.touched);
#endif
#if ETF_HAS_OS || ETF_HAS_CYCLE_COUNTER
  const bool is_bare =
      recording && recorder->counter && !recorder->open_span && !recorder->now.operator_pattern;
  recorder->fast_spans = is_bare && !recorder->now.leaves_out;
  recorder->fast_operators = recorder->fast_spans && recorder->operators;
#endif
  recorder->room_end = recording ? log + end : recorder->cursor;
#if ETF_HAS_OS
  recorder->fast_kernels = is_bare && recorder->now.leaves_out;
  const bool ends_inline = recorder->fast_spans && !recorder->now.ordered;
  recorder->fast_token = recorder->token | (ends_inline ? ETF_SEAL_SPAN : ETF_SEAL_NONE);
  etf_detail_aim_entries(recorder);
  recorder->entry_room_end = recorder->room_end - (sizeof(etf_detail_short_span) - 1);
#endif
}

void etf_log_new_token(etf_recorder *recorder) {
  // The step is large so that neighbouring recorders' tokens stay apart.
  recorder->token = (recorder->token + UINT32_C(0x3779b97c)) | ETF_TOKEN_TOP_BIT;
  etf_log_forget_cached_names(recorder);
}

static bool has_room(const etf_recorder *recorder, uint32_t size_bytes) {
  return room_end(recorder) - recorder->log->cursor >= size_bytes;
}

bool etf_log_make_room(etf_recorder *recorder, uint32_t size_bytes) {
#if ETF_HAS_OS
  while (!has_room(recorder, size_bytes) && recorder->hooks &&
         recorder->hooks->grow_for_record(recorder, size_bytes)) {
  }
#endif
  bool fits = has_room(recorder, size_bytes) ||
              (recorder->retention && recorder->retention->make_room(recorder, size_bytes));
#if ETF_HAS_OS
  if (fits && recorder->log->cursor + size_bytes > recorder->host.touched)
    recorder->hooks->touch(recorder, recorder->log->cursor + size_bytes);
#endif
  etf_log_refresh(recorder);
  return fits;
}

// A partial run would lose its outermost span first, and form a group of its own in the Inspector.
static void drop_open_run(etf_recorder *recorder) {
  if (!(recorder->block->head & ETF_HEAD_SETUP)) {
    recorder->log->facts.losses.dropped_events += recorder->block->event_count;
    etf_log_lose(recorder, ETF_LOSS(dropped_runs), ETF_ERROR_FULL);
    etf_log_remove_open_block(recorder, recorder->log);
    recorder->block = NULL;
  }
  recorder->run_state = ETF_DETAIL_DROPPING;
  etf_log_refresh(recorder);
}

void *etf_log_reserve_slowly(etf_recorder *recorder, uint32_t size_bytes) {
  if (recorder->run_state != ETF_DETAIL_RECORDING)
    return NULL;
  etf_log_settle(recorder);
  if (etf_log_make_room(recorder, size_bytes))
    return recorder->cursor;
  drop_open_run(recorder);
  return NULL;
}
