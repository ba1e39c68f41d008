// Whether a diff passes the limit of --fail-above.
#ifndef ETF_DIFF_GATE_H
#define ETF_DIFF_GATE_H

#include "diff/diff.h"

typedef enum etf_outcome {
  ETF_PASSED,
  ETF_PASSED_IN_DOUBT,
  ETF_FAILED,
  ETF_CANNOT_JUDGE
} etf_outcome;

// A gate fails on a rise that is beyond the noise and above the limit. It adds its reasons.
etf_outcome etf_gate_decide(const etf_diff *diff, double limit_percent, etf_notes *reasons);

#endif
