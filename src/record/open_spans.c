// Makes room for the stack of open spans, and turns it on.
#include "record/open_spans.h"

#include "record/log.h"

etf_status etf_track_open_spans(etf_recorder *recorder) {
  const uint32_t stack_bytes = sizeof(etf_open_span[ETF_MAX_OPEN_SPANS]);
  etf_log_header *log = recorder->log;
  if (recorder->open_span)
    return ETF_OK;
  if (!etf_log_is_fresh(recorder))
    return ETF_ERROR_ARGUMENT;
  if (log->size_bytes < ETF_MIN_MEMORY_BYTES + stack_bytes)
    return ETF_ERROR_FULL;
  etf_zero(log + 1, stack_bytes);
  // A preamble has left that room already.
  log->records_begin = log->ring_begin = log->tail = log->cursor =
      ETF_MAX(log->cursor, ETF_PREAMBLE_BEGIN);
  recorder->open_span = etf_open_span_push;
  recorder->close_span = etf_open_span_pop;
  etf_log_refresh(recorder);
  return ETF_OK;
}
