// The caveats of a diff.
#ifndef ETF_DIFF_NOTES_H
#define ETF_DIFF_NOTES_H

#include "diff/diff.h"

// Once the diff has its latencies. False when memory runs out.
bool etf_diff_add_notes(etf_diff *diff, etf_report *const sides[2]);

#endif
