// Where a model's weights land in memory moves its latency by a few percent for as long as the
// process lives. So each trial is a fresh process, and they come in pairs with the order swapped.
#include "diff/schedule.h"

#include "diff/verdicts.h"
#include "stats/intervals.h"

// Whether another pair would end after the time is up.
static bool is_late(const etf_schedule *schedule) {
  const double trials = (double)schedule->trials;
  return schedule->seconds * (trials + 2) > schedule->most_seconds * trials;
}

bool etf_schedule_look(etf_schedule *schedule, etf_evidence *evidence) {
  // A gate needs its answer soon. Without one, the operators matter, and they take more trials.
  const size_t first_look = isnan(schedule->limit_percent) ? 8 : 4;
  if (schedule->is_interrupted ? schedule->trials < 2
                               : schedule->trials < first_look && !is_late(schedule))
    return false;
  *evidence = (etf_evidence){ETF_OF_PROCESSES, etf_level_of_look(++schedule->looks),
                             .seconds = schedule->seconds};
  return true;
}

// With a limit: some group is surely above it, or all are surely below. Without: each interval is
// narrow enough to tell a change that matters from none.
static bool is_clear(const etf_diff *diff, double limit_percent) {
  bool all_are = true;
  for (size_t i = 0; i < diff->gated.count; i++) {
    const etf_change *one = &diff->gated.items[i];
    const double margin = fmax(ETF_MIN_CHANGE_PERCENT, fabs(one->change_percent) / 2);
    if (isnan(one->before_calls) || isnan(one->after_calls))
      continue;
    if (one->low_percent > limit_percent)
      return true;
    all_are &=
        etf_is_judged(one) &&
        one->most_percent <= (isnan(limit_percent) ? one->change_percent + margin : limit_percent);
  }
  return all_are;
}

etf_ending etf_schedule_ending(const etf_schedule *schedule, const etf_diff *diff) {
  if (is_clear(diff, schedule->limit_percent))
    return ETF_CLEAR;
  if (schedule->is_interrupted)
    return ETF_INTERRUPTED;
  return is_late(schedule) ? ETF_OUT_OF_TIME : ETF_NOT_MEASURED;
}
