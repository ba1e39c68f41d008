// The same work on several counts of threads.
#ifndef ETF_REPORT_SCALING_H
#define ETF_REPORT_SCALING_H

#include "base/text.h"

enum { ETF_MAX_THREAD_COUNTS = 8 };

// A group's latency, or one of its rows, on each count of threads.
typedef struct etf_scaling_row {
  etf_text title;
  uint32_t group; // On the first count.
  int64_t instruction;
  bool is_coarse; // On the first count, too short for a delegate's whole microseconds.
  double us[ETF_MAX_THREAD_COUNTS], speedup[ETF_MAX_THREAD_COUNTS];
  int64_t threads[ETF_MAX_THREAD_COUNTS]; // Only of a latency, which stands before its rows.
} etf_scaling_row;

#endif
