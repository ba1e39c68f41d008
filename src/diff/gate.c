// A gate that cannot judge must not pass in silence.
#include "diff/diff.h"

static void note_groups_not_judged(const etf_diff *diff, etf_notes *reasons) {
  size_t count = 0;
  bool has_unjudged_runs = false;
  for (size_t i = 0; i < diff->gated.count; i++) {
    count += !etf_is_judged(&diff->gated.items[i]);
    has_unjudged_runs |= diff->gated.items[i].has_unjudged_runs;
  }
  ETF_NOTE(reasons, has_unjudged_runs, "unjudged_runs",
           "The gate did not judge some far slower runs.");
  ETF_NOTE(reasons, count, "unjudged_groups",
           "The gate did not judge %zu of %zu groups, which have too few runs or no partner.",
           count, diff->gated.count);
}

etf_outcome etf_gate_decide(const etf_diff *diff, double limit_percent, etf_notes *reasons) {
  const etf_change *worst = &diff->latency;
  if (worst->significant && etf_rise_percent(worst) > limit_percent) {
    note_groups_not_judged(diff, reasons);
    ETF_NOTE(reasons, isnan(worst->change_percent), "slower", "The latency rose from zero.");
    ETF_NOTE(reasons, !isnan(worst->change_percent), "slower",
             "The latency rose by %.1f%%, which is above %g%%.", worst->change_percent,
             limit_percent);
    return ETF_FAILED;
  }
  ETF_NOTE(
      reasons, !diff->has_enough_runs, "too_few_runs",
      "The gate needs at least %d runs of each label on each side to tell a change from noise. "
      "Record more, or choose a label with `--block`.",
      ETF_MIN_COMPARED_RUNS);
  ETF_NOTE(reasons, diff->has_lost_pairs, "unpaired_runs",
           "The gate cannot judge, because both sides have runs that could not be paired. Choose "
           "with `--method` or `--only-runs`.");
  if (!diff->has_enough_runs || diff->has_lost_pairs)
    return ETF_CANNOT_JUDGE;
  note_groups_not_judged(diff, reasons);
  double most_percent = -INFINITY;
  for (size_t i = 0; i < diff->gated.count; i++)
    most_percent = fmax(most_percent, diff->gated.items[i].high_percent);
  ETF_NOTE(reasons, most_percent > limit_percent, "wide_interval",
           "A rise of up to %.1f%% cannot be ruled out. %s.", most_percent,
           diff->evidence.ending ? "Raise `--seconds`" : "Add recordings");
  return most_percent > limit_percent ? ETF_PASSED_IN_DOUBT : ETF_PASSED;
}
