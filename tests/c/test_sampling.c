// Each group of runs gets both kinds, and its tag reaches every form of the recording.
#include "harness.h"

#include "read/trace.h"
#include "report/report.h"

static etf_recorder recorder;

static bool run_has_detail(const char *name) {
  etf_run_begin(&recorder, name);
  const bool has_detail = etf_run_has_detail(&recorder);
  etf_run_end(&recorder);
  return has_detail;
}

static void choose(const char *method, int32_t length) {
  CHECK_OK(etf_set_method(&recorder, method));
  CHECK_OK(etf_add_input_shape(&recorder, (int32_t[]){1, length}, 2));
}

TEST(in_any_order_each_method_has_detail_in_its_first_run_and_once_in_each_window) {
  static const char *const names[] = {"a", "b", "c"};
  for (uint32_t every = 2; every < 9; every++)
    for (int way = 0; way < 3; way++) {
      open_on_fake_clock(&recorder, 0);
      etf_set_profile_every(&recorder, every);
      uint32_t counts[3] = {0}, detailed[3] = {0};
      for (int run = 0; run < 200; run++) {
        const uint32_t which = random_below(3);
        if (way == 1)
          CHECK_OK(etf_set_label(&recorder, names[which]));
        if (way == 2)
          choose(names[which], 7);
        detailed[which] += run_has_detail(way ? "Execute" : names[which]);
        CHECK(detailed[which] > 0);
        if (++counts[which] % every == 0)
          CHECK_EQ(detailed[which], counts[which] / every);
      }
      etf_recorder_close(&recorder);
    }
}

TEST(two_shapes_in_turn_each_get_both_kinds_within_two_runs) {
  open_on_fake_clock(&recorder, 0);
  etf_set_profile_every(&recorder, 2);
  uint32_t detailed[2] = {0};
  for (int run = 0; run < 4; run++) {
    choose("forward", run % 2);
    detailed[run % 2] += run_has_detail("Execute");
  }
  CHECK(detailed[0] == 1 && detailed[1] == 1);
  etf_recorder_close(&recorder);
}

// Counts the runs with detail at each place of a pattern that repeats after `period` runs.
static void sample_pattern(uint32_t every, uint32_t period, bool has_new_shapes,
                           uint32_t *detailed) {
  open_on_fake_clock(&recorder, 0);
  etf_set_profile_every(&recorder, every);
  for (uint32_t run = 0; run < 400 * period * every; run++) {
    choose("forward", has_new_shapes ? (int32_t)run : 1);
    detailed[run % period] += run_has_detail("Execute");
  }
  etf_recorder_close(&recorder);
}

TEST(sampling_falls_into_step_with_no_pattern_of_calls) {
  for (uint32_t every = 2; every < 9; every++)
    for (uint32_t period = 2; period < 10; period++)
      for (int has_new_shapes = 0; has_new_shapes < 2; has_new_shapes++) {
        uint32_t detailed[10] = {0};
        sample_pattern(every, period, has_new_shapes, detailed);
        // Four standard deviations of a fair draw.
        for (uint32_t place = 0; place < period; place++)
          CHECK(detailed[place] > 400 - 80 && detailed[place] < 400 + 80);
      }
}

TEST(work_that_alternates_gets_exactly_half_of_the_detail) {
  for (uint32_t every = 2; every < 9; every++) {
    uint32_t detailed[2] = {0};
    sample_pattern(every, 2, false, detailed);
    CHECK(detailed[0] == 400 && detailed[1] == 400);
  }
}

TEST(more_shapes_than_are_remembered_get_no_more_than_their_share) {
  open_on_fake_clock(&recorder, 0);
  etf_set_profile_every(&recorder, 50);
  uint32_t detailed = 0;
  for (int run = 0; run < 50000; run++) {
    choose("forward", (int32_t)random_below(100));
    detailed += run_has_detail("Execute");
  }
  CHECK(detailed > 900 && detailed < 1100);
  etf_recorder_close(&recorder);
}

TEST(two_models_with_one_method_each_get_both_kinds_and_are_named) {
  open_on_fake_clock(&recorder, 0);
  etf_set_profile_every(&recorder, 2);
  for (int run = 0; run < 4; run++) {
    CHECK_OK(etf_set_model(&recorder, run % 2 ? "b.pte" : "a.pte"));
    choose("forward", 1);
    CHECK_EQ(run_has_detail("Execute"), run < 2);
  }
  etf_report report;
  etf_error error;
  CHECK_OK(etf_report_build(&report, dump_of(&recorder), &(etf_report_options){0}, &error));
  CHECK(report.labels.count == 2 && text_is(report.labels.items[1].title, "b.pte: forward [1,1]"));
  etf_report_free(&report);
  etf_recorder_close(&recorder);
}

TEST(more_shapes_than_fit_and_the_longest_name_are_stored_whole_or_refused) {
  char name[257] = {0};
  memset(name, 'x', 256);
  open_on_fake_clock(&recorder, 0);
  CHECK_EQ(etf_set_method(&recorder, name), ETF_ERROR_ARGUMENT);
  CHECK_EQ(etf_add_input_shape(&recorder, NULL, 0), ETF_ERROR_ARGUMENT);
  record_run(&recorder, 1);
  CHECK_EQ(etf_set_model(&recorder, name), ETF_ERROR_ARGUMENT);
  CHECK_OK(etf_set_model(&recorder, name + 1));
  choose(name + 1, 3);
  for (int32_t i = 0; i < 100; i++)
    CHECK_OK(etf_add_input_shape(&recorder, &i, 1));
  record_run(&recorder, 1);
  const etf_trace *trace = dump_of(&recorder);
  CHECK_EQ(trace->block_sections.count, 1);
  const etf_block_section *section = etf_trace_sections(trace, 1).next;
  etf_run_tag tag;
  memcpy(&tag, section->payload.data, sizeof tag);
  CHECK(tag.model_name_bytes == 255 && tag.word_count == 63 && tag.name_bytes == 255 &&
        (tag.flags & ETF_RUN_HAS_MORE_SHAPES));
  CHECK(memcmp(section->payload.data + sizeof tag + sizeof(uint32_t[63]), name, 255) == 0);
  etf_recorder_close(&recorder);
}
