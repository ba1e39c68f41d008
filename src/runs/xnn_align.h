// Which node of XNNPACK's graph each of a call's events comes from.
#ifndef ETF_RUNS_XNN_ALIGN_H
#define ETF_RUNS_XNN_ALIGN_H

#include "model/xnn_graph.h"

// The first and the last node that an event may come from; ETF_NONE if it may come from none.
typedef struct etf_xnn_match {
  uint32_t first, last;
} etf_xnn_match;

// `names` are the events', in the order of logging. False when memory runs out.
bool etf_xnn_align(const etf_xnn_graph *graph, const etf_text *names, size_t count,
                   etf_xnn_match *matches);

#endif
