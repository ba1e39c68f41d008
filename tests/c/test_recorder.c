// Spans, names, delegates and run control.
#include "harness.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

static etf_recorder recorder;

TEST(events_stand_in_the_order_of_their_ends_with_exact_times) {
  open_on_fake_clock(&recorder, 0);
  fake_ticks = 100;
  etf_run_begin(&recorder, "Execute");
  etf_set_instruction(&recorder, 0, 7);
  etf_span outer = etf_span_begin(&recorder, "outer");
  fake_ticks = 110;
  etf_span inner = etf_span_begin_registered(&recorder, etf_name_register(&recorder, "inner"));
  etf_span_begin(&recorder, "never ends");
  fake_ticks = 125;
  CHECK_OK(etf_span_end(&recorder, inner));
  fake_ticks = 130;
  CHECK_OK(etf_span_end(&recorder, outer));
  CHECK_OK(etf_run_end(&recorder));
  const etf_trace *trace = dump_of(&recorder);
  CHECK_EQ(INFO(trace).event_count, 3);
  CHECK_EQ(block_at(trace, 0).tick_hz, 1000);
  const etf_event first = event_at(trace, 0, 0), last = event_at(trace, 0, 2);
  CHECK(text_is(first.name, "inner") && first.start_ticks == 110 && first.end_ticks == 125);
  CHECK(first.chain == 0 && first.instruction == 7);
  CHECK(text_is(last.name, "Method::execute") && last.chain == -1 && last.instruction == 0);
  CHECK(last.start_ticks == 100 && last.end_ticks == 130);
  etf_recorder_close(&recorder);
}

TEST(any_times_chains_and_instructions_are_written_exactly) {
  static const uint64_t times[] = {0,         1, UINT32_MAX, UINT64_C(1) << 32, UINT64_C(1) << 63,
                                   UINT64_MAX};
  open_on_fake_clock(&recorder, 0);
  etf_block_begin(&recorder, "Execute", ETF_BLOCK_RUN);
  for (uint32_t i = 0; i < 36 * 5; i++) {
    fake_ticks = times[i % 6];
    etf_span span = etf_span_begin_always(&recorder, "op", (int32_t)(i % 5) - 2, UINT32_MAX - i);
    fake_ticks = times[i / 6 % 6];
    etf_span_end(&recorder, span);
  }
  const etf_trace *trace = dump_of(&recorder);
  for (uint32_t i = 0; i < 36 * 5; i++) {
    const etf_event event = event_at(trace, 0, i);
    CHECK(event.start_ticks == times[i % 6] && event.end_ticks == times[i / 6 % 6]);
    CHECK(event.chain == (int32_t)(i % 5) - 2 && (uint32_t)event.instruction == UINT32_MAX - i);
  }
  etf_recorder_close(&recorder);
}

TEST(names_stay_right_when_one_buffer_is_reused) {
  static char in_data[32];
  char on_stack[32], *on_heap = malloc(32), expected[32], *buffers[] = {in_data, on_stack, on_heap};
  CHECK_OK(etf_recorder_open(&recorder, NULL));
  etf_run_begin(&recorder, "Execute");
  for (int i = 0; i < 30000; i++) {
    snprintf(buffers[i % 3], 32, "op %d", i % 7919);
    etf_span span = etf_span_begin(&recorder, buffers[i % 3]);
    memcpy(buffers[i % 3], "changed", 8);
    etf_span_end(&recorder, span);
  }
  const etf_trace *trace = dump_of(&recorder);
  for (int i = 0; i < 30000; i++) {
    snprintf(expected, sizeof expected, "op %d", i % 7919);
    CHECK(text_is(event_at(trace, 0, (size_t)i).name, expected));
  }
  CHECK(event_at(trace, 0, 5).name.data == event_at(trace, 0, 5 + 7919).name.data);
  etf_recorder_close(&recorder);
  free(on_heap);
}

#ifndef _WIN32
TEST(names_stay_right_when_a_library_is_replaced_by_another) {
  void *libraries[] = {dlopen(PLUGIN_FOLDER "/libplugin_first.so", RTLD_NOW), NULL};
  CHECK_OK(etf_recorder_open(&recorder, NULL));
  etf_run_begin(&recorder, "Execute");
  for (int i = 0; i < 2; i++) {
    libraries[i] = i ? dlopen(PLUGIN_FOLDER "/libplugin_other.so", RTLD_NOW) : libraries[0];
    CHECK(libraries[i]);
    for (int run = 0; run < 3; run++) {
      etf_span_end(&recorder, etf_span_begin(&recorder, dlsym(libraries[i], "plugin_name")));
      etf_run_begin(&recorder, "Execute");
    }
    dlclose(libraries[i]);
  }
  const etf_trace *trace = dump_of(&recorder);
  for (size_t run = 0; run < 6; run++)
    CHECK(text_is(event_at(trace, run, 0).name, run < 3 ? "first" : "other"));
  etf_recorder_close(&recorder);
}
#endif

TEST(a_name_past_the_limit_is_replaced_and_counted_not_cut) {
  static char name[65537];
  open_on_fake_clock(&recorder, 0);
  etf_run_begin(&recorder, "Execute");
  memset(name, 'x', 65536);
  etf_span_end(&recorder, etf_span_begin(&recorder, name));
  etf_span_end(&recorder, etf_span_begin(&recorder, name + 1));
  etf_span_end(&recorder, etf_span_begin(&recorder, NULL));
  const etf_trace *trace = dump_of(&recorder);
  CHECK(text_is(event_at(trace, 0, 0).name, ETF_LOST_NAME) &&
        text_is(event_at(trace, 0, 1).name, name + 1));
  CHECK(!event_at(trace, 0, 2).name.data);
  CHECK_EQ(INFO(trace).losses.lost_names, 1);
  etf_recorder_close(&recorder);
}

TEST(delegate_events_and_allocations_keep_their_fields) {
  open_on_fake_clock(&recorder, 0);
  etf_block_begin(&recorder, "Execute", ETF_BLOCK_RUN);
  CHECK_EQ(etf_allocator_add(&recorder, "planned"), 1);
  fake_ticks = 5;
  etf_span span = etf_delegate_begin(&recorder, NULL, 42);
  etf_set_instruction(&recorder, 0, 3);
  fake_ticks = 9;
  CHECK_OK(etf_delegate_end(&recorder, span, "abc", 3));
  CHECK_OK(etf_delegate_log(&recorder, "shader", ETF_NO_ID, 0, UINT64_MAX, NULL, 0));
  CHECK_EQ(etf_allocator_add(&recorder, "temp"), 2);
  CHECK_OK(etf_allocation_log(&recorder, 2, UINT64_C(1) << 40));
  const etf_trace *trace = dump_of(&recorder);
  const etf_event timed = event_at(trace, 0, 0), supplied = event_at(trace, 0, 1),
                  allocation = event_at(trace, 0, 2);
  CHECK(timed.delegate_id == 42 && timed.instruction == 3 && timed.start_ticks == 5 &&
        timed.end_ticks == 9);
  CHECK(text_is(timed.metadata, "abc") && text_is(supplied.metadata, ""));
  CHECK(text_is(supplied.delegate_name, "shader") && supplied.delegate_id == -1 &&
        supplied.end_ticks == UINT64_MAX);
  const etf_block block = block_at(trace, 0);
  etf_text name;
  CHECK(etf_block_allocator(&block, allocation.allocator_id, &name) && text_is(name, "temp"));
  CHECK(allocation.allocation_bytes == UINT64_C(1) << 40);
  etf_recorder_close(&recorder);
}

TEST(bad_calls_are_counted_and_do_no_harm) {
  static etf_recorder other;
  CHECK_OK(etf_recorder_open(&recorder, NULL));
  CHECK_OK(etf_recorder_open(&other, NULL));
  etf_run_begin(&other, "Execute");
  etf_run_begin(&recorder, "Execute");
  const etf_span before_reset = etf_span_begin(&recorder, "old");
  etf_recorder_reset(&recorder);
  CHECK_EQ(etf_span_end(&recorder, etf_span_begin(&recorder, "early")), ETF_ERROR_NO_RUN);
  CHECK_EQ(etf_block_begin(&recorder, NULL, ETF_BLOCK_RUN), ETF_ERROR_ARGUMENT);
  CHECK_EQ(etf_span_end(&recorder, before_reset), ETF_ERROR_STALE);
  CHECK_EQ(etf_span_end(&recorder, etf_span_begin(&other, "foreign")), ETF_ERROR_STALE);
  CHECK_EQ(etf_span_end(&recorder,
                        etf_span_begin_registered(&recorder, etf_name_register(&other, "foreign"))),
           ETF_ERROR_STALE);
  CHECK_EQ(etf_span_end(&recorder, etf_delegate_begin(&recorder, "delegate", ETF_NO_ID)),
           ETF_ERROR_STALE);
  CHECK_EQ(etf_delegate_end(&recorder, etf_span_begin(&recorder, "span"), NULL, 0),
           ETF_ERROR_STALE);
  CHECK_EQ(etf_delegate_log(&recorder, "both", 1, 0, 0, NULL, 0), ETF_ERROR_ARGUMENT);
  CHECK_EQ(etf_delegate_log(&recorder, NULL, ETF_NO_ID, 0, 0, NULL, 0), ETF_ERROR_ARGUMENT);
  CHECK_EQ(etf_delegate_log(&recorder, NULL, 1, 0, 0, NULL, 5), ETF_ERROR_ARGUMENT);
  CHECK_EQ(etf_span_end(&recorder, (etf_span){0}), ETF_SKIPPED);
  for (int i = 0; i < 1000; i++)
    etf_span_end(&recorder, (etf_span){random_below(99), random_below(UINT32_MAX),
                                       random_below(UINT32_MAX), 0, 0});
  etf_span_end(&recorder, etf_span_begin(&recorder, "good"));
  const etf_trace *trace = dump_of(&recorder);
  CHECK(INFO(trace).event_count == 1 && text_is(event_at(trace, 0, 0).name, "good"));
  CHECK_EQ(INFO(trace).losses.bad_calls, 1009);
  CHECK_EQ(INFO(trace).losses.dropped_events, 1);
  CHECK_EQ(etf_recorder_status(&recorder), ETF_ERROR_NO_RUN);
  etf_recorder_close(&recorder);
  etf_recorder_close(&other);
}

TEST(a_recorder_that_failed_or_was_closed_takes_every_call) {
  for (int closed = 0; closed < 2; closed++) {
    etf_span span = {0};
    if (closed) {
      open_on_fake_clock(&recorder, 0);
      span = etf_span_begin(&recorder, "op");
      etf_recorder_close(&recorder);
    } else {
      CHECK_EQ(etf_recorder_init(&recorder, &(etf_config){0}), ETF_ERROR_ARGUMENT);
    }
    etf_span_end(&recorder, span);
    etf_set_label(&recorder, "label");
    etf_set_profile_every(&recorder, 2);
    etf_set_keep_last(&recorder, 1);
    etf_set_keep_slower_than(&recorder, 1);
    record_run(&recorder, 3);
    etf_span_end(&recorder,
                 etf_span_begin_registered(&recorder, etf_name_register(&recorder, "op")));
    etf_delegate_end(&recorder, etf_delegate_begin(&recorder, "op", ETF_NO_ID), NULL, 0);
    etf_allocation_log(&recorder, etf_allocator_add(&recorder, "arena"), 1);
    etf_value_log(&recorder, &(etf_value){.kind = ETF_VALUE_INT}, ETF_PROGRAM_OUTPUT);
    etf_recorder_reset(&recorder);
    size_t size_bytes;
    CHECK_EQ(etf_etdump_size(&recorder, &size_bytes), ETF_ERROR_ARGUMENT);
    CHECK_OK(etf_recorder_close(&recorder));
  }
}

TEST(a_reset_frees_names_but_keeps_registered_ones_and_the_label) {
  open_on_fake_clock(&recorder, 1024);
  const etf_name kept = etf_name_register(&recorder, "registered");
  for (int cycle = 0; cycle < 500; cycle++) {
    char name[64], label[64];
    snprintf(name, sizeof name, "a name that is new in cycle %d", cycle);
    snprintf(label, sizeof label, "label %d", cycle);
    etf_span_begin(&recorder, name);
    CHECK_OK(etf_set_label(&recorder, label));
    etf_recorder_reset(&recorder);
    etf_run_begin(&recorder, "Execute");
    etf_span_end(&recorder, etf_span_begin(&recorder, name));
    etf_span_end(&recorder, etf_span_begin_registered(&recorder, kept));
    const etf_trace *trace = dump_of(&recorder);
    CHECK(INFO(trace).block_count == 1 && text_is(block_at(trace, 0).name, label));
    CHECK(text_is(event_at(trace, 0, 0).name, name) &&
          text_is(event_at(trace, 0, 1).name, "registered"));
  }
  etf_recorder_close(&recorder);
}

TEST(run_control_takes_effect_between_runs) {
  open_on_fake_clock(&recorder, 0);
  etf_set_skip_runs(&recorder, 2);
  etf_set_profile_every(&recorder, 3);
  etf_set_label(&recorder, "decode");
  etf_block_begin(&recorder, "Default", ETF_BLOCK_SETUP);
  // The second window mirrors the first, so its last run has detail.
  for (int run = 0; run < 8; run++)
    record_run(&recorder, 4);
  etf_set_enabled(&recorder, false);
  etf_set_profiling_level(&recorder, ETF_PROFILE_METHOD_ONLY);
  CHECK_OK(etf_span_end(&recorder, etf_span_begin(&recorder, "still in the last run")));
  record_run(&recorder, 4);
  CHECK_EQ(etf_allocation_log(&recorder, 1, 1), ETF_SKIPPED);
  etf_set_enabled(&recorder, true);
  etf_set_label(&recorder, NULL);
  etf_set_profile_every(&recorder, 1);
  record_run(&recorder, 4);
  CHECK_OK(etf_delegate_log(&recorder, NULL, 1, 0, 1, NULL, 0));

  const etf_trace *trace = dump_of(&recorder);
  const size_t events[] = {0, 5, 1, 1, 1, 1, 6, 2};
  CHECK_EQ(INFO(trace).block_count, 8);
  for (size_t i = 0; i < 8; i++) {
    CHECK_EQ(block_at(trace, i).event_count, events[i]);
    CHECK(text_is(block_at(trace, i).name, i == 0 ? "Default" : i == 7 ? "Execute" : "decode"));
  }
  CHECK(memcmp(&INFO(trace).losses, &(etf_losses){0}, sizeof(etf_losses)) == 0);
  etf_recorder_close(&recorder);
}

TEST(spans_and_names_of_another_life_or_recorder_are_never_looked_at) {
  CHECK_OK(etf_recorder_open(&recorder, NULL));
  etf_run_begin(&recorder, "Execute");
  static char long_name[60000];
  const etf_name name = etf_name_register(&recorder, memset(long_name, 'x', sizeof long_name - 1));
  const etf_span span = etf_span_begin_registered(&recorder, name);
  etf_recorder_close(&recorder);
  CHECK_OK(etf_recorder_open(
      &recorder, &(etf_host_config){.recorder.size_bytes = 4096, .log_path = "run.log"}));
  etf_run_begin(&recorder, "Execute");
  CHECK_EQ(etf_span_end(&recorder, span), ETF_ERROR_STALE);
  const etf_span foreign = etf_span_begin_registered(&recorder, name);
  CHECK_EQ(INFO(read_files("run.log")).unfinished_count, 1);
  CHECK_EQ(etf_span_end(&recorder, foreign), ETF_ERROR_STALE);
  etf_recorder_close(&recorder);
}

TEST(recording_stays_off_across_a_reset) {
  open_on_fake_clock(&recorder, 0);
  etf_set_enabled(&recorder, false);
  record_run(&recorder, 1);
  etf_recorder_reset(&recorder);
  CHECK(!etf_run_has_detail(&recorder));
  CHECK_EQ(etf_span_end(&recorder, etf_span_begin(&recorder, "op")), ETF_SKIPPED);
  CHECK_EQ(etf_delegate_log(&recorder, "npu", ETF_NO_ID, 1, 2, NULL, 0), ETF_SKIPPED);
  CHECK_EQ(etf_allocation_log(&recorder, 1, 8), ETF_SKIPPED);
  CHECK_OK(etf_recorder_status(&recorder));
  etf_set_enabled(&recorder, true);
  record_run(&recorder, 1);
  const etf_trace_info info = INFO(dump_of(&recorder));
  CHECK(info.event_count == 2 && !info.losses.dropped_events);
  etf_recorder_close(&recorder);
}
