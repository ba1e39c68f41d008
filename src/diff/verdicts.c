// A change counts if the runs' or the recordings' times say so, and it is large enough to matter.
#include "diff/verdicts.h"

#include "stats/intervals.h"

#include <stdlib.h>

// A change is unchanged only if the evidence rules out one of this size.
static const double MOST_UNCHANGED_PERCENT = 10;
// An interval that reaches further than this factor from its estimate tells a reader nothing.
static const double WIDEST_FACTOR = 3;

// The ratio of the two times lies between `least` and `most`.
static void give_verdict(etf_change *change, bool is_beyond_noise, double least, double most) {
  change->most_percent = isnan(most) ? 0 : 100 * (most - 1); // Both sides may have taken no time.
  change->significant =
      is_beyond_noise && fabs(change->change_us) > change->before_us * ETF_MIN_CHANGE_PERCENT / 100;
  if (change->significant)
    change->verdict = change->change_us > 0 ? "slower" : "faster";
  else
    change->verdict =
        100 * fmax(most - 1, 1 - least) > MOST_UNCHANGED_PERCENT ? "unknown" : "unchanged";
}

// `before` or `after` is null for what only the other side has.
void etf_judge_change(etf_change *change, etf_samples *before, etf_samples *after, double level) {
  change->before_us = before ? etf_distribution_of(before).p50 : NAN;
  change->after_us = after ? etf_distribution_of(after).p50 : NAN;
  change->change_us = (after ? change->after_us : 0) - (before ? change->before_us : 0);
  change->change_percent =
      before && after && change->before_us > 0 ? 100 * change->change_us / change->before_us : NAN;
  change->low_percent = change->high_percent = NAN;
  change->most_percent = INFINITY;
  change->significant = false;
  change->recordings[0] = change->recordings[1] = ETF_ABSENT;
  if (!before || !after) {
    change->significant = true;
    change->verdict = before ? "removed" : "added";
  } else if (before->count < ETF_MIN_COMPARED_RUNS || after->count < ETF_MIN_COMPARED_RUNS) {
    change->verdict = "unknown";
  } else {
    const bool differ = etf_samples_differ(before, after, level);
    const etf_interval a = etf_interval_of_median(before), b = etf_interval_of_median(after);
    give_verdict(change, differ, b.low / a.high, b.high / a.low);
  }
}

typedef struct evidence {
  etf_samples scratch, medians[2], log_ratios;
  bool has_zero, failed;
} evidence;

static void add(evidence *all, etf_samples *to, double value) {
  all->failed |= !ETF_APPEND(*to, value);
}

// Takes one recording's timings off the front, if they stand there.
static etf_timings take_recording(etf_timings *rest, uint32_t recording) {
  etf_timings own = {rest->items};
  for (; rest->count && rest->items->recording == recording; rest->count--, rest->items++)
    own.count++;
  return own;
}

static void add_median(evidence *all, size_t side, etf_timings own) {
  all->scratch.count = 0;
  for (size_t i = 0; i < own.count; i++)
    add(all, &all->scratch, own.items[i].us);
  const double median_us = etf_distribution_of(&all->scratch).p50;
  all->has_zero |= median_us == 0;
  if (own.count)
    add(all, &all->medians[side], median_us);
}

// Runs that were made in turn met the machine in the same state, so their ratio is steadier than
// that of two medians.
static void add_ratio(evidence *all, const etf_timings own[2]) {
  all->scratch.count = 0;
  for (size_t i = 0; own[0].count == own[1].count && i < own[0].count; i++)
    if (own[0].items[i].us > 0 && own[1].items[i].us > 0)
      add(all, &all->scratch, log(own[1].items[i].us / own[0].items[i].us));
  if (all->scratch.count)
    add(all, &all->log_ratios, etf_distribution_of(&all->scratch).p50);
}

static void gather(evidence *all, const etf_timings *const sides[2], bool are_paired) {
  etf_timings rest[] = {*sides[0], *sides[1]};
  for (uint32_t recording = 0; rest[0].count || rest[1].count; recording++) {
    const etf_timings own[] = {take_recording(&rest[0], recording),
                               take_recording(&rest[1], recording)};
    add_median(all, 0, own[0]);
    add_median(all, 1, own[1]);
    if (are_paired)
      add_ratio(all, own);
  }
}

// Noise scales with the time, so the intervals are of logarithms.
static void judge_by_interval(etf_change *change, evidence *all, double level) {
  for (size_t side = 0; side < 2; side++)
    for (size_t i = 0; i < all->medians[side].count; i++)
      all->medians[side].items[i] = log(all->medians[side].items[i]);
  const etf_interval ratio =
      all->log_ratios.count > 1
          ? etf_interval_of_mean(&all->log_ratios, level)
          : etf_interval_of_difference(&all->medians[0], &all->medians[1], level);
  change->before_us = exp(etf_distribution_of(&all->medians[0]).mean);
  change->change_us = change->before_us * expm1(ratio.estimate);
  change->after_us = change->before_us + change->change_us;
  change->change_percent = 100 * expm1(ratio.estimate);
  if (ratio.high - ratio.estimate <= log(WIDEST_FACTOR)) {
    change->low_percent = 100 * expm1(ratio.low);
    change->high_percent = 100 * expm1(ratio.high);
  }
  give_verdict(change, ratio.low > 0 || ratio.high < 0, exp(ratio.low), exp(ratio.high));
}

bool etf_judge_recordings(etf_change *change, const etf_timings *const sides[2], bool are_paired,
                          double level) {
  evidence all = {0};
  gather(&all, sides, are_paired);
  const size_t counts[] = {all.medians[0].count, all.medians[1].count};
  if (!all.failed && counts[0] && counts[1] && counts[0] + counts[1] > 2) {
    if (all.has_zero)
      etf_judge_change(change, &all.medians[0], &all.medians[1], level);
    else
      judge_by_interval(change, &all, level);
  }
  for (size_t side = 0; side < 2; side++) {
    change->recordings[side] = (int64_t)counts[side];
    free(all.medians[side].items);
  }
  free(all.scratch.items);
  free(all.log_ratios.items);
  return !all.failed;
}
