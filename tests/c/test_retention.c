// The ring, the latency threshold and the mapped log.
#include "harness.h"

#include <unistd.h>

#ifndef _WIN32
#include <signal.h>
#include <sys/wait.h>
#endif

static etf_recorder recorder;

static void record_load(void) {
  etf_block_begin(&recorder, "Default", ETF_BLOCK_SETUP);
  etf_span_end(&recorder, etf_span_begin(&recorder, "Method::init"));
}

TEST(a_ring_holds_the_load_block_and_the_newest_whole_runs) {
  for (uint32_t trial = 0; trial < 60; trial++) {
    uint32_t keep = trial % 2 ? ETF_AS_MANY_AS_FIT : 1 + trial % 7, spans[200];
    open_on_fake_clock(&recorder, 2500 + 40 * (size_t)trial);
    record_load();
    CHECK_OK(etf_set_keep_last(&recorder, keep));
    for (int32_t run = 0; run < 200; run++) {
      record_numbered_run(&recorder, run, spans[run] = random_below(trial % 2 ? 60 : 8));
      const etf_trace *trace = dump_of(&recorder);
      int32_t kept = (int32_t)INFO(trace).block_count - 1;
      CHECK(text_is(event_at(trace, 0, 0).name, "Method::init"));
      CHECK(trial % 2 ? kept >= 1 : kept == (run < (int32_t)keep ? run + 1 : (int32_t)keep));
      CHECK(INFO(trace).losses.evicted_runs == (uint64_t)(run + 1 - kept) &&
            !INFO(trace).losses.dropped_runs);
      for (int32_t i = 0; i < kept; i++) {
        const etf_block block = block_at(trace, (size_t)(kept - i));
        CHECK(block.bundled_input_index == run - i && block.event_count == spans[run - i] + 1);
      }
    }
    etf_recorder_close(&recorder);
  }
}

TEST(a_run_larger_than_the_ring_is_dropped_and_the_ring_goes_on) {
  open_on_fake_clock(&recorder, 4096);
  CHECK_OK(etf_set_keep_last(&recorder, 5));
  record_load();
  record_numbered_run(&recorder, 0, 10);
  record_numbered_run(&recorder, 1, 1000);
  record_numbered_run(&recorder, 2, 10);
  const etf_trace *trace = dump_of(&recorder);
  const etf_losses losses = INFO(trace).losses;
  CHECK(INFO(trace).block_count == 2 && block_at(trace, 1).bundled_input_index == 2);
  CHECK(losses.dropped_runs == 1 && losses.dropped_events == 1001 && losses.evicted_runs == 1);
  etf_recorder_close(&recorder);
}

TEST(a_ring_with_a_full_name_pool_keeps_times_and_known_names) {
  open_on_fake_clock(&recorder, 4096);
  CHECK_OK(etf_set_keep_last(&recorder, ETF_AS_MANY_AS_FIT));
  for (int run = 0; run < 2000; run++) {
    char name[32];
    snprintf(name, sizeof name, "new name %d", run);
    record_run(&recorder, 1);
    etf_span_end(&recorder, etf_span_begin(&recorder, name));
  }
  const etf_trace *trace = dump_of(&recorder);
  size_t last = INFO(trace).block_count - 1;
  CHECK(last > 10 && INFO(trace).losses.lost_names > 1900 && !INFO(trace).losses.dropped_runs);
  CHECK(text_is(event_at(trace, last, 0).name, "op") &&
        text_is(event_at(trace, last, 2).name, ETF_LOST_NAME));
  etf_recorder_close(&recorder);
}

TEST(evicting_runs_leaves_the_others_tensor_offsets_right) {
  static uint8_t bytes[1000];
  etf_buffer_sink sink;
  open_on_fake_clock(&recorder, 0);
  CHECK_OK(etf_buffer_sink_init(&sink, bytes, sizeof bytes, 1));
  etf_set_sink(&recorder, &sink.sink);
  etf_set_debug_level(&recorder, ETF_DEBUG_PROGRAM_OUTPUTS);
  CHECK_OK(etf_set_keep_last(&recorder, 1));
  for (uint8_t run = 0; run < 50; run++) {
    record_run(&recorder, 0);
    ETF_LOG_TENSOR(&recorder, ETF_PROGRAM_OUTPUT, ETF_UINT8, &run, 1);
  }
  const etf_stored_value value = event_at(dump_of(&recorder), 0, 1).value;
  etf_stored_tensor tensor;
  CHECK(etf_value_tensor(&value, 0, &tensor) && bytes[tensor.offset] == 49);
  etf_recorder_close(&recorder);
}

TEST(one_spike_in_a_million_runs_is_caught_with_its_detail) {
  open_on_fake_clock(&recorder, 4096);
  etf_set_keep_slower_than(&recorder, 20);
  CHECK_OK(etf_set_keep_last(&recorder, 1));
  record_load();
  for (int32_t run = 0; run < 1000000; run++)
    record_numbered_run(&recorder, run, run == 654321 ? 3 : 2);
  const etf_trace *trace = dump_of(&recorder);
  CHECK(INFO(trace).block_count == 2 && block_at(trace, 1).bundled_input_index == 654321 &&
        block_at(trace, 1).event_count == 4);
  CHECK_EQ(INFO(trace).losses.fast_runs, 999999);
  etf_recorder_close(&recorder);
}

#ifndef _WIN32
TEST(a_mapped_log_survives_a_kill_and_names_the_open_spans) {
  const etf_host_config config = {.recorder.size_bytes = 1 << 20, .log_path = "crash.log"};
  if (fork() == 0) {
    CHECK_OK(etf_recorder_open(&recorder, &config));
    record_run(&recorder, 100);
    etf_run_begin(&recorder, "Execute");
    etf_set_instruction(&recorder, 0, 9);
    etf_span_begin(&recorder, "doomed");
    etf_span helper = etf_span_begin(&recorder, "helper");
    etf_span_begin(&recorder, "abandoned");
    etf_span_end(&recorder, helper);
    raise(SIGKILL);
  }
  CHECK(wait(NULL) > 0);
  const etf_trace_info info = INFO(read_files("crash.log"));
  CHECK(info.event_count == 102 && info.unfinished_count == 2);
  CHECK(text_is(info.unfinished[1].name, "doomed") && info.unfinished[1].instruction == 9);
  CHECK_EQ(etf_recorder_open(&recorder, &config), ETF_ERROR_EXISTS);
  CHECK_EQ(INFO(read_files("crash.log")).event_count, 102);
}
#endif

TEST(new_names_do_not_squeeze_the_runs_out_of_a_ring) {
  open_on_fake_clock(&recorder, 64 << 10);
  CHECK_OK(etf_set_keep_last(&recorder, 4));
  for (int run = 0; run < 20000; run++) {
    char name[32];
    snprintf(name, sizeof name, "op %d", run);
    record_run(&recorder, 20);
    etf_span_end(&recorder, etf_span_begin(&recorder, name));
  }
  const etf_trace_info info = INFO(dump_of(&recorder));
  CHECK(info.block_count == 4 && info.losses.dropped_runs == 0);
  etf_recorder_close(&recorder);
}
