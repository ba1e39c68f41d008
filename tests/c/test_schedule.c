// When a diff of two models looks and stops, and what its gate decides, on scripted figures.
#include "harness.h"

#include "diff/gate.h"
#include "diff/schedule.h"
#include "read/trace.h"

static bool looks(double limit_percent, size_t trials, double seconds) {
  etf_schedule schedule = {limit_percent, 60, trials, .seconds = seconds};
  return etf_schedule_look(&schedule, &(etf_evidence){0});
}

TEST(a_gate_first_looks_after_four_trials_and_a_plain_diff_after_eight) {
  CHECK(!looks(5, 2, 1) && looks(5, 4, 1));
  CHECK(!looks(NAN, 6, 1) && looks(NAN, 8, 1));
}

TEST(it_looks_early_if_another_pair_would_not_fit_in_the_time) {
  CHECK(!looks(5, 2, 29.9) && looks(5, 2, 30.1));
}

TEST(each_look_is_stricter_and_all_together_keep_to_five_percent) {
  etf_schedule schedule = {5, 60, 4};
  double sum = 0, last = 1;
  for (int i = 0; i < 1000; i++) {
    etf_evidence evidence;
    CHECK(etf_schedule_look(&schedule, &evidence) && evidence.level < last);
    sum += last = evidence.level;
  }
  CHECK(sum > 0.0499 && sum <= 0.05);
}

static etf_change interval(double low_percent, double high_percent) {
  const double percent = (low_percent + high_percent) / 2;
  return (etf_change){.verdict = "",
                      .significant = low_percent > 0,
                      .before_us = 100,
                      .change_us = percent,
                      .change_percent = percent,
                      .low_percent = low_percent,
                      .high_percent = high_percent,
                      .most_percent = high_percent,
                      .before_calls = 10,
                      .after_calls = 10};
}

// The second group is the one that fared worst.
static etf_diff diff_of(etf_change groups[2]) {
  static const etf_trace whole;
  return (etf_diff){.latency = groups[1], .gated = {groups, 2}, .traces = {&whole, &whole}};
}

static etf_ending ending(etf_schedule schedule, double low_percent, double high_percent) {
  etf_change groups[] = {interval(-1, 1), interval(low_percent, high_percent)};
  const etf_diff diff = diff_of(groups);
  return etf_schedule_ending(&schedule, &diff);
}

TEST(a_gate_measures_until_every_interval_is_below_the_limit_or_one_is_above) {
  const etf_schedule gate = {5, 60, 4, .seconds = 1};
  CHECK_EQ(ending(gate, -3, 4.9), ETF_CLEAR);
  CHECK_EQ(ending(gate, -3, 5.1), ETF_NOT_MEASURED);
  CHECK_EQ(ending(gate, 4.9, 30), ETF_NOT_MEASURED);
  CHECK_EQ(ending(gate, 5.1, 30), ETF_CLEAR);
}

TEST(a_plain_diff_measures_until_the_margin_is_two_percent_or_half_the_change) {
  const etf_schedule plain = {NAN, 60, 8, .seconds = 1};
  CHECK_EQ(ending(plain, -1.9, 1.9), ETF_CLEAR);
  CHECK_EQ(ending(plain, -2.1, 2.1), ETF_NOT_MEASURED);
  CHECK_EQ(ending(plain, 21, 59), ETF_CLEAR);
  CHECK_EQ(ending(plain, 19, 61), ETF_NOT_MEASURED);
}

TEST(an_unclear_diff_ends_with_its_time_or_an_interrupt) {
  CHECK_EQ(ending((etf_schedule){5, 60, 4, .seconds = 39.9}, 0, 10), ETF_NOT_MEASURED);
  CHECK_EQ(ending((etf_schedule){5, 60, 4, .seconds = 40.1}, 0, 10), ETF_OUT_OF_TIME);
  CHECK_EQ(ending((etf_schedule){5, 60, 4, .is_interrupted = true}, 0, 10), ETF_INTERRUPTED);
  CHECK_EQ(ending((etf_schedule){5, 60, 4, .seconds = 99}, 0, 4), ETF_CLEAR);
}

static etf_outcome outcome(double low_percent, double high_percent) {
  etf_change groups[] = {interval(-1, 1), interval(low_percent, high_percent)};
  const etf_diff diff = diff_of(groups);
  etf_notes reasons = {0};
  const etf_outcome decided = etf_gate_decide(&diff, (etf_limits){5, NAN, NAN}, &reasons);
  CHECK_EQ(reasons.all.count, decided != ETF_PASSED);
  etf_notes_free(&reasons);
  return decided;
}

TEST(a_gate_fails_a_rise_that_is_above_the_limit_and_beyond_the_noise) {
  CHECK_EQ(outcome(3, 4.9), ETF_PASSED);
  CHECK_EQ(outcome(3, 6.8), ETF_UNDECIDED);
  CHECK_EQ(outcome(3, 7.2), ETF_FAILED);
  CHECK_EQ(outcome(-1, 21), ETF_UNDECIDED);
}
