// Writes a trace, or part of one, as one clean dump.
#ifndef ETF_RENDER_REWRITE_H
#define ETF_RENDER_REWRITE_H

#include "analyze/inspector.h"
#include "runs/runs.h"

typedef struct etf_rewrite {
  etf_selection selection;
  bool for_inspector;
  // Results.
  uint64_t block_count; // Not counted for a dump that is copied whole.
  uint64_t left_out[ETF_OBSTACLE_COUNT];
} etf_rewrite;

// The message is not set for the stream's own errors, which come back as ETF_ERROR_IO.
etf_status etf_rewrite_trace(const etf_trace *trace, etf_rewrite *rewrite, const etf_stream *to,
                             etf_error *error);

#endif
