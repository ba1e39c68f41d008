// Whether a diff passes its limits.
#ifndef ETF_DIFF_GATE_H
#define ETF_DIFF_GATE_H

#include "diff/diff.h"

// NaN for a limit that is not set.
typedef struct etf_limits {
  double latency_percent, memory_percent, snr_db;
} etf_limits;

static inline bool etf_has_limits(etf_limits limits) {
  return !isnan(limits.latency_percent) || !isnan(limits.memory_percent) || !isnan(limits.snr_db);
}

typedef enum etf_outcome { ETF_PASSED, ETF_UNDECIDED, ETF_FAILED } etf_outcome;

// It adds a reason for every outcome but ETF_PASSED.
etf_outcome etf_gate_decide(const etf_diff *diff, etf_limits limits, etf_notes *reasons);

#endif
