// From two traces to their diff.
#ifndef ETF_DIFF_COMPARISON_H
#define ETF_DIFF_COMPARISON_H

#include "diff/diff.h"

typedef struct etf_side {
  const etf_trace *trace;
  etf_selection selection;
  const char *title;
} etf_side;

// What counts as one observation of these two: a run, a recording or a process.
etf_evidence etf_evidence_of(const etf_trace *before, const etf_trace *after);

// Builds a report for each side, and their diff. All three must be zeroed or freed beforehand, and
// are to be freed whatever this returns.
etf_status etf_compare(etf_diff *diff, etf_report reports[2], const etf_side sides[2],
                       const etf_report_options *options, etf_evidence evidence, etf_error *error);

#endif
