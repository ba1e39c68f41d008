// Measuring a span's cost, and taking it out of the report's split, on a scripted clock.
#include "harness.h"

#include "read/trace.h"
#include "report/report.h"

static etf_recorder recorder;

// A span costs 100 ticks, of which 30 lie inside it.
enum { INSIDE = 30, OUTSIDE = 70 };

static etf_span begin_span(const char *name, uint32_t instruction) {
  fake_ticks += OUTSIDE;
  return etf_span_begin_always(&recorder, name, 0, instruction);
}

static void end_span(etf_span span) {
  fake_ticks += INSIDE;
  etf_span_end(&recorder, span);
}

static void nest(void *context, const char *name) {
  (void)context;
  const etf_span outer = begin_span(name, 0);
  end_span(begin_span(name, 0));
  end_span(outer);
}

static void open_measuring(uint32_t every) {
  open_on_fake_clock(&recorder, 0);
  etf_set_clock(&recorder, fake_clock, 1000000000, ETF_CLOCK_EXACT);
  recorder.host.may_probe_clock = true;
  recorder.host.nest_spans = nest;
  etf_set_profile_every(&recorder, every);
}

static uint64_t wait_ticks;   // What a kernel's span costs beyond an empty one.
static uint64_t hidden_ticks; // The work that is done during a reading of the clock.

// Ten operators, each with a quarter of its time in the framework.
static void record_runs(int count, uint64_t operator_ticks) {
  while (count--) {
    etf_run_begin(&recorder, "Execute");
    for (uint32_t i = 0; i < 10 && etf_run_has_detail(&recorder); i++) {
      const etf_span call = begin_span("OPERATOR_CALL", i);
      fake_ticks += operator_ticks / 4 - 3 * hidden_ticks;
      const etf_span kernel = begin_span("native_call_add.out", i);
      fake_ticks += operator_ticks / 4 * 3 + wait_ticks - hidden_ticks;
      end_span(kernel);
      end_span(call);
    }
    fake_ticks += etf_run_has_detail(&recorder) ? 0 : 10 * operator_ticks;
    etf_run_end(&recorder);
  }
}

static void check_report(double tax_percent, bool includes_tracer, double kernel_ticks) {
  etf_report report;
  etf_error error;
  CHECK_OK(etf_report_build(&report, dump_of(&recorder), &(etf_report_options){0}, &error));
  const etf_summary *summary = &report.summary;
  CHECK_EQ(rint(1000 * summary->typical.framework_percent), rint(1000 * tax_percent));
  CHECK_EQ(rint(1000 * summary->typical.kernels_percent), rint(1000 * (100 - tax_percent)));
  CHECK_EQ(summary->typical.includes_tracer, includes_tracer);
  CHECK_EQ(rint(1000 * report.rows.items[0].call_us.p50), kernel_ticks);
  etf_report_free(&report);
  etf_recorder_close(&recorder);
}

TEST(the_split_is_without_the_tracers_cost_and_the_recorded_times_are_not) {
  open_measuring(2);
  record_runs(40, 200);
  check_report(25, false, 150 + INSIDE);
}

TEST(what_spans_cost_beyond_empty_ones_comes_out_of_the_kernels) {
  open_measuring(2);
  wait_ticks = 40;
  record_runs(40, 200);
  wait_ticks = 0;
  check_report(25, false, 150 + INSIDE + 40);
}

TEST(what_spans_cost_less_than_empty_ones_is_shared_among_the_clock_readings) {
  open_measuring(2);
  hidden_ticks = 10;
  record_runs(40, 200);
  hidden_ticks = 0;
  check_report(25, false, 150 + INSIDE - 10);
}

TEST(a_difference_of_over_twice_the_empty_spans_cost_is_not_put_down_to_the_tracer) {
  open_measuring(2);
  wait_ticks = 160;
  record_runs(40, 200);
  check_report(25, false, 150 + INSIDE + 160);
  open_measuring(2);
  wait_ticks = 260;
  record_runs(40, 200);
  wait_ticks = 0;
  check_report(100.0 * (50 + 200 - INSIDE) / (400 + 260), true, 150 + INSIDE + 260);
}

TEST(with_detail_in_every_run_a_large_cost_is_not_known_and_a_small_one_is_taken_out) {
  open_measuring(1);
  record_runs(40, 9600); // The spans take 2.04% of a run.
  check_report(100.0 * (2400 + 200 - INSIDE) / 9800, true, 7200 + INSIDE);
  open_measuring(1);
  record_runs(40, 10000); // They take 1.96%.
  check_report(25, false, 7500 + INSIDE);
}

TEST(the_empty_spans_leave_only_their_cost_in_the_log) {
  open_measuring(1);
  record_runs(3, 200);
  const etf_trace *trace = dump_of(&recorder);
  CHECK_EQ(INFO(trace).event_count, 3 * 21);
  for (size_t run = 0; run < 3; run++) {
    etf_span_cost_tag cost;
    CHECK(etf_read_block_section(etf_trace_sections(trace, run), ETF_TAG_SPAN_COST, &cost,
                                 sizeof cost));
    CHECK(cost.whole_milliticks == 1000 * (INSIDE + OUTSIDE) &&
          cost.inside_milliticks == 1000 * INSIDE);
  }
  etf_recorder_close(&recorder);
}

static void nest_and_read_the_log(void *context, const char *name) {
  const etf_span outer = begin_span(name, 0);
  end_span(begin_span(name, 0));
  const etf_trace *image = read_dump(context, recorder.log->size_bytes);
  CHECK(INFO(image).event_count == 0 && INFO(image).unfinished_count == 0);
  end_span(outer);
}

TEST(a_process_that_dies_meanwhile_leaves_no_empty_span) {
  open_measuring(1);
  CHECK_OK(etf_track_open_spans(&recorder));
  recorder.host.nest_spans = nest_and_read_the_log;
  recorder.host.nest_context = recorder.log;
  etf_run_begin(&recorder, "Execute");
  CHECK(fake_ticks > 0);
  etf_recorder_close(&recorder);
}

TEST(a_clock_of_the_callers_is_not_read_for_it) {
  open_on_fake_clock(&recorder, 0);
  recorder.host.nest_spans = nest;
  etf_run_begin(&recorder, "Execute");
  CHECK_EQ(fake_ticks, 0);
  etf_recorder_close(&recorder);
}
