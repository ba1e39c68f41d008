// Writes a trace, or part of one, as one clean dump.
#ifndef ETF_EVENTS_REWRITE_H
#define ETF_EVENTS_REWRITE_H

#include "events/inspector.h"
#include "host/drain.h"
#include "runs/runs.h"

typedef struct etf_rewrite {
  etf_selection selection;
  bool for_inspector;
  bool drops_cut_runs; // Leaves out the block that was open when a process died.
  // Results.
  uint64_t block_count; // Not counted for a dump that is copied whole.
  uint64_t left_out[ETF_OBSTACLE_COUNT];
} etf_rewrite;

// The message is not set for the stream's own errors, which come back as ETF_ERROR_IO.
etf_status etf_rewrite_trace(const etf_trace *trace, etf_rewrite *rewrite, const etf_stream *to,
                             etf_error *error);

// The same for a trace of any size, as numbered dumps, in which threads are not kept apart.
etf_status etf_rewrite_to_drain(const etf_trace *trace, etf_rewrite *rewrite, etf_drain *drain,
                                etf_error *error);

#endif
