// Two reports side by side. Operators are matched by name, so that inserting one moves no other.
#ifndef ETF_ANALYZE_DIFF_H
#define ETF_ANALYZE_DIFF_H

#include "analyze/report.h"

typedef struct etf_change {
  etf_text label, name, title, parent_title;
  const char *verdict; // "slower", "faster", "unchanged", "added", "removed" or "unknown".
  bool significant;
  double before_us, after_us, change_us, change_percent; // Medians over the runs.
  double before_calls, after_calls;                      // Calls a run; for a latency, runs.
} etf_change;

typedef struct etf_diff {
  etf_change latency; // Of the label that fared worst.
  bool has_enough_runs;
  ETF_ARRAY(etf_change) labels, rows;
} etf_diff;

extern const etf_columns etf_latency_change_columns, etf_operator_change_columns;
extern const etf_shown etf_changes_of_one_label[], etf_changes_on_page[];

// The reports must be by operator, with samples per run, and outlive the diff. Their samples are
// reordered. Free the diff whatever this returns.
etf_status etf_diff_build(etf_diff *diff, etf_report *before, etf_report *after, etf_error *error);
void etf_diff_free(etf_diff *diff);

#endif
