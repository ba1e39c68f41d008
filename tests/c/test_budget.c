// The overhead budget, on scripted times.
#include "harness.h"

#include <math.h>

static etf_recorder recorder;

static void open_with_budget(double percent) {
  open_on_fake_clock(&recorder, 0);
  CHECK_OK(etf_set_overhead(&recorder, percent));
}

static bool run_takes(const char *name, uint64_t plain_ticks, uint64_t detail_ticks) {
  etf_run_begin(&recorder, name);
  const bool has_detail = etf_run_has_detail(&recorder);
  fake_ticks += plain_ticks + (has_detail ? detail_ticks : 0);
  etf_run_end(&recorder);
  return has_detail;
}

static int count_detailed(int runs, uint64_t plain_ticks, uint64_t detail_ticks) {
  int detailed = 0;
  while (runs--)
    detailed += run_takes("Execute", plain_ticks, detail_ticks);
  return detailed;
}

TEST(early_runs_get_detail_and_later_ones_as_much_as_the_budget_allows) {
  const struct {
    double percent;
    uint64_t detail_ticks;
    int window;
  } cases[] = {{2, 499, 25}, {2, 2999, 150}, {10, 499, 5}, {0.5, 499, 100}, {2, 39, 2}, {2, 0, 2}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    open_with_budget(cases[i].percent);
    CHECK_EQ(count_detailed(1, 1000, cases[i].detail_ticks), 1);
    CHECK_EQ(count_detailed(11, 1000, cases[i].detail_ticks), 5);
    CHECK_EQ(count_detailed(3000, 1000, cases[i].detail_ticks), 3000 / cases[i].window);
    etf_recorder_close(&recorder);
  }
}

TEST(each_group_has_a_budget_of_its_own) {
  open_with_budget(2);
  int detailed[2] = {0};
  for (int run = 0; run < 1012; run++) {
    detailed[0] += run_takes("small", 1000, 999);
    detailed[1] += run_takes("large", 1000000, 999);
  }
  CHECK_EQ(detailed[0], 6 + 1000 / 50);
  CHECK_EQ(detailed[1], 1012 / 2);
  etf_recorder_close(&recorder);
}

TEST(a_cold_run_or_a_stall_with_detail_does_not_use_the_budget_up) {
  open_with_budget(2);
  run_takes("Execute", 1000000, 0);
  count_detailed(11, 1000, 499);
  while (!run_takes("Execute", 1000, 1000000)) {
  }
  CHECK(count_detailed(1000, 1000, 499) >= 1000 / 25 - 3);
  etf_recorder_close(&recorder);
}

TEST(the_budget_follows_a_cost_that_changes) {
  open_with_budget(2);
  count_detailed(512, 1000, 499);
  count_detailed(5000, 1000, 1999);
  CHECK(abs(count_detailed(5000, 1000, 1999) - 50) <= 1);
  count_detailed(400, 1000, 99);
  CHECK(abs(count_detailed(1000, 1000, 99) - 200) <= 1);
  etf_recorder_close(&recorder);
}

TEST(a_heavy_branch_on_every_second_call_is_not_taken_for_the_cost_of_detail) {
  open_with_budget(2);
  int detailed[2] = {0};
  for (int run = 0; run < 2000; run++)
    detailed[run % 2] += run_takes("Execute", run % 2 ? 100000 : 1000, 10);
  CHECK(detailed[0] > 50 && abs(detailed[0] - detailed[1]) <= 1);
  etf_recorder_close(&recorder);
}

TEST(the_budget_learns_from_runs_that_are_reset_away) {
  open_with_budget(2);
  int detailed = 0;
  for (int run = 0; run < 1012; run++) {
    detailed += run_takes("Execute", 1000, 499);
    etf_recorder_reset(&recorder);
  }
  CHECK_EQ(detailed, 6 + 1000 / 25);
  etf_recorder_close(&recorder);
}

TEST(under_a_budget_a_ring_always_holds_a_run_with_detail) {
  for (uint32_t kept = 1; kept < 12; kept++) {
    open_with_budget(2);
    CHECK_OK(etf_set_keep_last(&recorder, kept));
    for (uint32_t run = 0, since_detail = 0; run < 500; run++) {
      since_detail = run_takes("Execute", 1000, 5000) ? 0 : since_detail + 1;
      CHECK(since_detail < kept);
    }
    etf_recorder_close(&recorder);
  }
}

TEST(a_fixed_share_replaces_the_budget_and_a_bad_budget_changes_nothing) {
  open_with_budget(2);
  count_detailed(13, 1000, 499);
  etf_set_profile_every(&recorder, 4);
  CHECK_EQ(etf_set_overhead(&recorder, 0), ETF_ERROR_ARGUMENT);
  CHECK_EQ(etf_set_overhead(&recorder, NAN), ETF_ERROR_ARGUMENT);
  CHECK_EQ(count_detailed(100, 1000, 499), 25);
  etf_recorder_close(&recorder);
}
