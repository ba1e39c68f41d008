// The judging of recordings, for test_intervals.py to call many times over.
#include "diff/verdicts.h"
#include "stats/intervals.h"

#include <stdlib.h>

// Each side has `runs` times for each of its recordings. `look` is 0 where there is only one.
// It gives the change and the ends of its interval, in percent.
bool judge(const double *const us[2], const size_t recordings[2], size_t runs, size_t look,
           double percent[3]);

bool judge(const double *const us[2], const size_t recordings[2], size_t runs, size_t look,
           double percent[3]) {
  etf_timings sides[2] = {0};
  bool ok = true;
  for (size_t side = 0; side < 2; side++)
    for (size_t i = 0; ok && i < recordings[side] * runs; i++)
      ok = ETF_APPEND(sides[side], (etf_timing){us[side][i], (uint32_t)(i / runs)});
  etf_change change = {0};
  ok = ok && etf_judge_recordings(&change, (const etf_timings *[]){&sides[0], &sides[1]}, look > 0,
                                  look ? etf_level_of_look(look) : ETF_INTERVAL_LEVEL);
  percent[0] = change.change_percent;
  percent[1] = change.low_percent;
  percent[2] = change.high_percent;
  free(sides[0].items);
  free(sides[1].items);
  return ok;
}
