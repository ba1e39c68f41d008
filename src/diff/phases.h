// A language model's time to the first token, and its mean time for each further one. The medians
// of its runs would miss a prompt that goes in more pieces, or tokens that slow down only late.
#ifndef ETF_DIFF_PHASES_H
#define ETF_DIFF_PHASES_H

#include "diff/diff.h"

// Once the diff has its labels: adds its phases, and marks the labels that they stand for. It needs
// processes as the evidence. False when memory runs out.
bool etf_diff_phases(etf_diff *diff, etf_report *const sides[2]);

#endif
