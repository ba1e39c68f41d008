// When a diff of two models looks at its evidence, and when it stops measuring.
#ifndef ETF_DIFF_SCHEDULE_H
#define ETF_DIFF_SCHEDULE_H

#include "diff/diff.h"

typedef struct etf_schedule {
  double limit_percent; // Of the gate; NaN for none.
  double most_seconds;
  size_t trials, looks; // So far.
  double seconds;
  bool is_interrupted;
} etf_schedule;

// Call it after each pair of trials. If it is time for a look, it gives the evidence to judge by.
bool etf_schedule_look(etf_schedule *schedule, etf_evidence *evidence);

// After a look, with its diff: why the measuring ends, or ETF_NOT_MEASURED to go on.
etf_ending etf_schedule_ending(const etf_schedule *schedule, const etf_diff *diff);

#endif
