// unstable: stalls, or a drift, which make the other figures doubtful. It needs only latencies, so
// its gain is of the mean run.
#include "findings/rules.h"

#include <stdlib.h>

// Any busy machine has less than this, and the typical run leaves its stalls out.
static const double LEAST_STALLED_SHARE = 0.1, LEAST_DRIFT = 1.15;
enum { LEAST_STALLS = 2, LEAST_RUNS_A_THIRD = 5 };

static bool is_steady_work(const etf_case *c) {
  return !c->group->identity.pooled_shapes && !c->group->identity.is_unplaced && c->run_count &&
         !c->report->trace->info.losses.fast_runs;
}

static const char *doubt(const etf_case *c) {
  return etf_is_same_work(c->group)
             ? ""
             : " They may also have done other work, which this dump does not show.";
}

static bool find_stalls(etf_case *c) {
  const etf_summary *group = c->group;
  double all_us = 0, lost_us = 0;
  for (size_t i = 0; i < c->run_count; i++) {
    const etf_run_row *run = c->runs[i];
    const double usual_us = run->has_detail ? group->typical.us : group->latency.us.p50;
    all_us += run->is_untypical && !run->is_stalled ? usual_us : run->latency_us;
    lost_us += run->is_stalled ? run->latency_us - usual_us : 0;
  }
  if (group->stalls.runs < LEAST_STALLS || !(lost_us > LEAST_STALLED_SHARE * all_us))
    return false;
  c->whole_us = all_us / (double)c->run_count;
  etf_add_finding(
      c,
      (etf_suspicion){lost_us / (double)c->run_count,
                      .advice.text =
                          "Measure again on an idle machine, with no more threads than free cores. "
                          "If the stalls stay, `--by run` and `etfast trace` show where they are."},
      "%s of %s runs stalled, which cost %.0f%% of all the time.%s",
      ETF_GROUPED(group->stalls.runs), ETF_GROUPED(c->run_count), 100 * lost_us / all_us, doubt(c));
  return true;
}

// The two must hardly overlap, which noise does not bring about.
static bool is_slower(etf_distribution slow, etf_distribution fast) {
  return slow.p50 >= LEAST_DRIFT * fast.p50 && slow.p10 > fast.p90;
}

static void judge_drift(etf_case *c, etf_samples *latencies) {
  const size_t third = latencies->count / 3;
  if (third < LEAST_RUNS_A_THIRD)
    return;
  const etf_distribution first = etf_distribution_of(&(etf_samples){latencies->items, third}),
                         last = etf_distribution_of(
                             &(etf_samples){latencies->items + latencies->count - third, third});
  const bool slows = is_slower(last, first);
  if ((!slows && !is_slower(first, last)) || !(fmin(first.p50, last.p50) > 0))
    return;
  c->whole_us = etf_distribution_of(latencies).mean;
  const char *advice = slows ? "The device may be throttling, or have become busy. Let it cool, "
                               "and pace the runs as your app "
                               "does, as with `etfast run --interval 33ms`."
                             : "The device may have been cold or busy at first. Leave the first "
                               "runs out, with `--skip`.";
  etf_add_finding(c,
                  (etf_suspicion){c->whole_us - fmin(first.p50, last.p50), .advice.text = advice},
                  "The last third of the runs took %.0f%% %s than the first.%s",
                  100 * fabs(last.p50 / first.p50 - 1), slows ? "longer" : "less", doubt(c));
}

// Among the runs that the latency comes from.
static void find_drift(etf_case *c) {
  const bool has_detail = c->group->detailed_runs == c->group->runs;
  etf_samples latencies = {0};
  for (size_t i = 0; i < c->run_count && !c->out_of_memory; i++)
    if (c->runs[i]->has_detail == has_detail && !c->runs[i]->is_untypical)
      c->out_of_memory |= !ETF_APPEND(latencies, c->runs[i]->latency_us);
  judge_drift(c, &latencies);
  free(latencies.items);
}

static bool is_slowed(const etf_run_row *run, double usual_mhz) {
  return run->clock_mhz * LEAST_DRIFT <= usual_mhz;
}

// The first run from which nine of ten have a slower clock than most runs before it; or 0.
static size_t find_slowed_runs(const etf_case *c, double usual_mhz) {
  size_t from = 0, slowed = 0, earlier = 0;
  for (size_t i = 0; i < c->run_count; i++)
    earlier += is_slowed(c->runs[i], usual_mhz);
  for (size_t i = c->run_count; i-- > LEAST_RUNS_A_THIRD;) {
    const bool is_slow = is_slowed(c->runs[i], usual_mhz);
    slowed += is_slow;
    if (is_slow && slowed >= LEAST_RUNS_A_THIRD && 10 * slowed >= 9 * (c->run_count - i) &&
        2 * (earlier - slowed) < i)
      from = i;
  }
  return from;
}

static bool find_throttling(etf_case *c) {
  double first_mhz[LEAST_RUNS_A_THIRD], all_us = 0, lost_us = 0;
  for (size_t i = 0; i < LEAST_RUNS_A_THIRD; i++)
    if (i == c->run_count || isnan(first_mhz[i] = c->runs[i]->clock_mhz))
      return false;
  const double usual_mhz = etf_distribution_of(&(etf_samples){first_mhz, LEAST_RUNS_A_THIRD}).p50;
  const size_t from = find_slowed_runs(c, usual_mhz);
  if (!from)
    return false;
  for (size_t i = 0; i < c->run_count; i++) {
    const etf_run_row *run = c->runs[i];
    all_us += run->latency_us;
    if (i >= from && is_slowed(run, usual_mhz))
      lost_us += run->latency_us * (1 - run->clock_mhz / usual_mhz);
  }
  const etf_run_row *first = c->runs[from];
  const bool has_moved = first->top_clock_mhz < c->runs[from - 1]->top_clock_mhz;
  char heat[32] = "";
  if (!isnan(first->temperature_c))
    snprintf(heat, sizeof heat, ", at %.0f °C", first->temperature_c);
  c->whole_us = all_us / (double)c->run_count;
  const char *advice = has_moved
                           ? "Keep the model on the same cores, with `--cores big`."
                           : "Let the device cool between rounds, as with `--cool-down 30s`. "
                             "To see what your app will get, pace the runs with `--interval`.";
  etf_add_finding(
      c, (etf_suspicion){lost_us / (double)c->run_count, .advice.text = advice, .is_warning = true},
      "The %s from run %lld: the clock fell from %.0f to %.0f MHz%s.",
      has_moved ? "model ran on a slower core" : "device was throttled", (long long)first->run,
      usual_mhz, first->clock_mhz, heat);
  return true;
}

void etf_find_unstable(etf_case *c) {
  // A language model slows down as its context grows.
  if (!find_throttling(c) && is_steady_work(c) && !find_stalls(c) && !c->runs[0]->tokens.count)
    find_drift(c);
}
