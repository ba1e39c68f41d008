// Whether a change is more than noise.
#ifndef ETF_DIFF_VERDICTS_H
#define ETF_DIFF_VERDICTS_H

#include "diff/diff.h"

// Two recordings of one model differ by about this much on a quiet machine.
#define ETF_MIN_CHANGE_PERCENT 2.0

// Either side may be null. `level` is the test's.
void etf_judge_change(etf_change *change, etf_samples *before, etf_samples *after, double level);

// Judges anew, with each recording as one observation, unless each side has only one. False when
// memory runs out.
bool etf_judge_recordings(etf_change *change, const etf_timings *const sides[2], bool are_paired,
                          double level);

#endif
