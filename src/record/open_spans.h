// The stack of open spans behind the log's header, which tells what ran when a process died.
#ifndef ETF_RECORD_OPEN_SPANS_H
#define ETF_RECORD_OPEN_SPANS_H

#include "format/log.h"

static inline void etf_open_span_push(etf_recorder *recorder, uint32_t name, int32_t chain,
                                      uint32_t instruction) {
  etf_log_header *log = recorder->log;
  uint32_t depth = log->facts.open_span_count;
  if (depth == ETF_MAX_OPEN_SPANS || !name)
    return;
  etf_open_span *open = (etf_open_span *)(log + 1) + depth;
  open->name = name;
  open->chain = chain;
  open->instruction = instruction;
  ETF_PUBLISH();
  log->facts.open_span_count = depth + 1;
}

// Spans above the one that ends were abandoned, and go with it.
static inline void etf_open_span_pop(etf_recorder *recorder, uint32_t name, uint32_t instruction) {
  etf_log_header *log = recorder->log;
  const etf_open_span *open = (const etf_open_span *)(log + 1);
  for (uint32_t depth = log->facts.open_span_count; depth--;)
    if (open[depth].name == name && open[depth].instruction == instruction) {
      log->facts.open_span_count = depth;
      return;
    }
}

#endif
