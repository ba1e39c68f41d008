// Pairs two reports' rows, and judges each pair.
#ifndef ETF_DIFF_ROWS_H
#define ETF_DIFF_ROWS_H

#include "diff/diff.h"

// `pair_of_group` gives each side's groups their places among the diff's labels. False when memory
// runs out.
bool etf_diff_rows(etf_diff *diff, etf_report *const sides[2], uint32_t *const pair_of_group[2]);

#endif
