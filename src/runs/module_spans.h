// Modules as spans around their operators.
#ifndef ETF_RUNS_MODULE_SPANS_H
#define ETF_RUNS_MODULE_SPANS_H

#include "runs/runs.h"

typedef struct etf_module_span {
  etf_text module;
  uint64_t start, end;
} etf_module_span;

typedef ETF_ARRAY(etf_module_span) etf_module_spans;

// Those of the current block, each before the ones within it. A module whose operators have others
// between them gets several. False when memory runs out.
bool etf_module_spans_find(etf_module_spans *spans, const etf_runs *runs);

#endif
