// Which operators the report says grow with a token's position, on a scripted clock.
#include "harness.h"

#include "report/report.h"

enum { PROMPT_TOKENS = 4, STEPS = 40 };

typedef struct decoding {
  uint64_t attention_ticks;      // In the first half of the steps. Each other operator takes 1,000.
  uint64_t late_attention_ticks; // In the second half.
  uint64_t late_other_ticks;
} decoding;

static void record_step(etf_recorder *recorder, uint32_t position, uint32_t tokens,
                        const uint64_t ticks[3]) {
  static const char *const names[] = {"attention", "projection", "norm"};
  CHECK_OK(etf_set_method(recorder, "forward"));
  CHECK_OK(etf_set_tokens(recorder, position, tokens));
  etf_run_begin(recorder, "Execute");
  for (uint32_t i = 0; i < 3; i++) {
    const etf_span span = etf_span_begin_always(recorder, names[i], 0, i);
    fake_ticks += ticks[i];
    etf_span_end(recorder, span);
  }
  etf_run_end(recorder);
}

static size_t count_growing(decoding times) {
  const uint64_t early[] = {times.attention_ticks, 1000, 1000},
                 late[] = {times.late_attention_ticks, times.late_other_ticks,
                           times.late_other_ticks};
  etf_recorder recorder;
  open_on_fake_clock(&recorder, 0);
  record_step(&recorder, 0, PROMPT_TOKENS, early);
  for (uint32_t step = 0; step < STEPS; step++)
    record_step(&recorder, PROMPT_TOKENS + step, 1, step < STEPS / 2 ? early : late);
  etf_report report;
  etf_error error;
  CHECK_OK(etf_report_build(&report, dump_of(&recorder), &(etf_report_options){0}, &error));
  const size_t count = report.growing_rows.count;
  CHECK(!count || etf_text_same(report.growing_rows.items[0].name, etf_text_of("attention")));
  etf_report_free(&report);
  etf_recorder_close(&recorder);
  return count;
}

TEST(an_operator_grows_if_it_takes_a_tenth_longer) {
  CHECK_EQ(count_growing((decoding){1000, 1090, 1000}), 0);
  CHECK_EQ(count_growing((decoding){1000, 1110, 1000}), 1);
}

TEST(growth_counts_from_one_percent_of_a_run) {
  CHECK_EQ(count_growing((decoding){100, 120, 1000}), 0);
  CHECK_EQ(count_growing((decoding){100, 123, 1000}), 1);
}

TEST(a_machine_that_slows_down_makes_no_operator_grow) {
  CHECK_EQ(count_growing((decoding){1000, 1500, 1500}), 0);
  CHECK_EQ(count_growing((decoding){1000, 1700, 1500}), 1);
}
