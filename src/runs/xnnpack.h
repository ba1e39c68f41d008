// What XNNPACK's events leave unexplained of its calls.
#ifndef ETF_RUNS_XNNPACK_H
#define ETF_RUNS_XNNPACK_H

#include "runs/runs.h"

// In one run. The three add up to the calls' time outside their events.
typedef struct etf_xnnpack_cost {
  double bookkeeping_us; // Naming and logging its operators; NaN if that was not measured.
  double rounding_us;    // At most: it rounds each operator down to whole microseconds.
  double rest_us;
} etf_xnnpack_cost;

// All NaN if the current run has none of its events.
etf_xnnpack_cost etf_xnnpack_cost_of(const etf_runs *runs);

#endif
