// Pairs two reports' rows, and judges each pair.
#ifndef ETF_ANALYZE_DIFF_ROWS_H
#define ETF_ANALYZE_DIFF_ROWS_H

#include "analyze/diff.h"

// Either side may be null. `level` is the test's.
void etf_judge_change(etf_change *change, etf_samples *before, etf_samples *after, double level);

// `pair_of_group` gives each side's groups their places among the diff's labels. False when memory
// runs out.
bool etf_diff_rows(etf_diff *diff, etf_report *const sides[2], uint32_t *const pair_of_group[2]);

#endif
