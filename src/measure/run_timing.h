// Latencies by the wall clock, with no dump: for --tracer none and --compare.
#ifndef ETF_MEASURE_RUN_TIMING_H
#define ETF_MEASURE_RUN_TIMING_H

#include "measure/passes.h"

// Each prints its figures. `loop` has not begun, and `seconds` is its budget or 0.
void etf_time_without_tracer(etf_driver *driver, etf_progress loop, double seconds);
void etf_compare_tracers(etf_driver *driver, etf_progress loop, double seconds);

#endif
