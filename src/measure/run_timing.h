// Latencies by the wall clock, for --tracer none and --compare.
#ifndef ETF_MEASURE_RUN_TIMING_H
#define ETF_MEASURE_RUN_TIMING_H

#include "measure/passes.h"

// Afterwards the latencies become runs without detail. Their label names the contender, and their
// method is the title.
typedef struct etf_stopwatch {
  etf_driver *driver;
  uint64_t runs;
  double seconds; // 0 for no limit.
  char title[256];
  etf_recorder recorder;
} etf_stopwatch;

void etf_stopwatch_open(etf_stopwatch *watch);
void etf_time_without_tracer(etf_stopwatch *watch);
void etf_compare_tracers(etf_stopwatch *watch);

// For Ctrl-C before the first recorded run: the warm-up becomes runs with that label.
void etf_hand_over_warm_up(etf_driver *driver);

#endif
