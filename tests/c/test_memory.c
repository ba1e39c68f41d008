// Fixed buffers, full logs, and failures of the system.
#include "failures.h"
#include "harness.h"

#include <errno.h>
#include <unistd.h>

#ifndef _WIN32
#include <sys/resource.h>
#endif

static etf_recorder recorder;

enum { GUARD_BYTES = 32, GUARD = 0xa5, RUN_EVENTS = 7 };

// Every kind of record, and names that differ from run to run.
static void record_mixed_run(int run) {
  char name[32];
  snprintf(name, sizeof name, "kernel of run %d", run);
  etf_run_begin(&recorder, "Execute");
  etf_allocation_log(&recorder, etf_allocator_add(&recorder, "arena"), 64);
  etf_span_end(&recorder, etf_span_begin(&recorder, name));
  etf_span_end(&recorder, etf_span_begin_always(&recorder, "other chain", 2, 0));
  etf_delegate_log(&recorder, "delegate", ETF_NO_ID, 1, 2, name, (size_t)run % 12);
  etf_value_log(&recorder, &(etf_value){.kind = ETF_VALUE_DOUBLE, .as.float64 = 1.5},
                ETF_INTERMEDIATE);
  etf_value_log(&recorder,
                &(etf_value){.kind = ETF_VALUE_TENSOR,
                             .as.tensor = {ETF_INT8, 1, (int64_t[]){0}, NULL, NULL}},
                ETF_PROGRAM_OUTPUT);
  etf_run_end(&recorder);
}

static void check_accounts(const etf_trace *trace, size_t runs) {
  const etf_trace_info info = INFO(trace);
  CHECK_EQ(info.event_count + info.losses.dropped_events + info.losses.evicted_events,
           runs * RUN_EVENTS);
  CHECK_EQ(info.block_count + info.losses.dropped_runs + info.losses.evicted_runs, runs);
  CHECK_EQ(info.event_count, info.block_count * RUN_EVENTS);
}

static void fill_buffer(size_t size_bytes, size_t skew, int mode) {
  enum { PLAIN, RING, IN_PLACE, RUNS = 6 };
  uint8_t *memory = malloc(size_bytes + skew + 2 * (size_t)GUARD_BYTES),
          *buffer = memory + GUARD_BYTES + skew;
  memset(memory, GUARD, size_bytes + skew + 2 * (size_t)GUARD_BYTES);
  etf_status status = etf_recorder_init(
      &recorder, &(etf_config){.memory = buffer, .size_bytes = size_bytes, .clock = fake_clock});
  CHECK_EQ(status, size_bytes < ETF_MIN_MEMORY_BYTES ? ETF_ERROR_FULL : ETF_OK);
  if (status == ETF_OK && mode != PLAIN)
    status = mode == RING ? etf_set_keep_last(&recorder, ETF_AS_MANY_AS_FIT)
                          : etf_reserve_dump_room(&recorder);
  CHECK(status == ETF_OK || size_bytes < 1024);
  for (int run = 0; run < RUNS; run++)
    record_mixed_run(run);
  if (status == ETF_OK)
    check_accounts(dump_of(&recorder), RUNS);
  if (status == ETF_OK && mode == IN_PLACE) {
    void *dump;
    size_t dump_bytes;
    CHECK_OK(etf_write_in_place(&recorder, &dump, &dump_bytes));
    CHECK((uint8_t *)dump >= buffer && (uint8_t *)dump + dump_bytes <= buffer + size_bytes &&
          (uintptr_t)dump % 8 == 0);
    check_accounts(read_dump(dump, dump_bytes), RUNS);
  }
  for (size_t i = 1; i <= GUARD_BYTES; i++)
    CHECK(*(buffer - i) == GUARD && buffer[size_bytes + i - 1] == GUARD);
  free(memory);
}

TEST(every_buffer_size_and_alignment_keeps_whole_runs_and_counts_the_rest) {
  for (size_t size_bytes = 0; size_bytes < 2400; size_bytes++)
    for (size_t skew = 0; skew < 8; skew++)
      for (int mode = 0; mode < 3; mode++)
        fill_buffer(size_bytes, skew, mode);
  for (size_t size_bytes = 2400; size_bytes < 9600; size_bytes++)
    fill_buffer(size_bytes, size_bytes / 8 % 8, 2);
}

TEST(a_quarter_mebibyte_holds_sixteen_thousand_spans) {
  static uint8_t memory[256 << 10];
  CHECK_OK(etf_recorder_init(
      &recorder,
      &(etf_config){.memory = memory, .size_bytes = sizeof memory, .clock = fake_clock}));
  record_run(&recorder, 16000);
  CHECK_EQ(INFO(dump_of(&recorder)).event_count, 16001);
  size_t size_bytes;
  CHECK_OK(etf_etdump_size(&recorder, &size_bytes));
  CHECK(size_bytes <= (size_t)48 * 16001);
}

TEST(a_setup_block_is_cut_short_rather_than_dropped) {
  open_on_fake_clock(&recorder, 1024);
  etf_block_begin(&recorder, "Default", ETF_BLOCK_SETUP);
  for (int i = 0; i < 100; i++)
    etf_span_end(&recorder, etf_span_begin(&recorder, "Method::step"));
  const etf_trace_info info = INFO(dump_of(&recorder));
  CHECK(info.event_count > 40 && info.losses.dropped_runs == 0);
  CHECK_EQ(info.event_count + info.losses.dropped_events, 100);
  etf_recorder_close(&recorder);
}

TEST(a_dump_over_two_gibibytes_is_refused_and_the_log_stays) {
  open_on_fake_clock(&recorder, (size_t)800 << 20);
  for (int run = 0; run < 49; run++)
    record_run(&recorder, 1000000);
  void *dump;
  size_t size_bytes;
  collected streamed = {0};
  const etf_stream stream = collect_into(&streamed);
  CHECK_EQ(etf_write_alloc(&recorder, &dump, &size_bytes), ETF_ERROR_TOO_LARGE);
  CHECK_EQ(etf_write_etdump(&recorder, &stream), ETF_ERROR_TOO_LARGE);
  CHECK_EQ(etf_write_file(&recorder, "large.etdp"), ETF_ERROR_TOO_LARGE);
  CHECK(!dump && !streamed.writes && access("large.etdp", F_OK) != 0);
  CHECK_EQ(etf_recorder_block_count(&recorder), 49);
  CHECK_OK(etf_set_keep_last(&recorder, 1));
  CHECK_OK(etf_write_alloc(&recorder, &dump, &size_bytes));
  CHECK_EQ(event_at(read_dump(dump, size_bytes), 0, 1000000).end_ticks, 490000000);
  free(dump);
  etf_recorder_close(&recorder);
}

TEST(a_failed_write_can_be_retried_elsewhere) {
  open_on_fake_clock(&recorder, 0);
  record_run(&recorder, 3000);
  size_t fail_at = 1;
  for (etf_status status = ETF_ERROR_IO; status != ETF_OK; fail_at++) {
    collected partial = {.fail_at = fail_at};
    const etf_stream stream = collect_into(&partial);
    status = etf_write_etdump(&recorder, &stream);
    CHECK(status == ETF_OK ? partial.writes < fail_at
                           : status == ETF_ERROR_IO && partial.writes == fail_at);
    CHECK_EQ(INFO(dump_of(&recorder)).event_count, 3001);
    free(partial.data);
  }
  CHECK(fail_at > 10);
  uint8_t small[100];
  size_t size_bytes;
  CHECK(etf_write_memory(&recorder, small, sizeof small, &size_bytes) == ETF_ERROR_FULL &&
        size_bytes > 100000);
  CHECK_EQ(etf_write_file(&recorder, "no/such/folder"), ETF_ERROR_IO);
  CHECK_EQ(etf_write_file(&recorder, "/dev/full"), ETF_ERROR_IO);
  CHECK_OK(etf_write_file(&recorder, "good.etdp"));
  CHECK_EQ(INFO(read_files("good.etdp")).event_count, 3001);
  etf_recorder_close(&recorder);
}

// False once the failure lies past the last allocation.
static bool record_with_failure(long nth, const etf_host_config *config) {
  enum { RUNS = 4, SPANS = 20000 };
  static char long_name[60000];
  etf_file_sink sink;
  void *dump = NULL;
  size_t size_bytes;
  long mappings_before = live_mappings;
  allocations_until_failure = nth;
  bool opened = etf_recorder_open(&recorder, config) == ETF_OK;
  etf_file_sink_open(&sink, "tensors.bin");
  for (int run = 0; run < RUNS; run++) {
    record_run(&recorder, SPANS);
    etf_span_begin(&recorder, memset(long_name, 'a' + run, sizeof long_name - 1));
  }
  etf_write_file(&recorder, "run.etdp");
  etf_status status = etf_write_alloc(&recorder, &dump, &size_bytes);
  CHECK(!opened || status == ETF_OK || (status == ETF_ERROR_MEMORY && !dump));
  etf_trace *trace = NULL;
  status = dump ? etf_trace_open_memory(dump, size_bytes, &trace, NULL) : ETF_OK;
  CHECK(status == ETF_OK || status == ETF_ERROR_MEMORY);
  etf_trace_close(trace);
  bool failed = allocations_until_failure == 0;
  allocations_until_failure = 0;
  if (opened) {
    const etf_trace_info info = INFO(dump_of(&recorder));
    CHECK_EQ(info.event_count + info.losses.dropped_events, RUNS * (SPANS + 1));
  }
  free(dump);
  etf_file_sink_close(&sink);
  etf_recorder_close(&recorder);
  CHECK_EQ(live_mappings, mappings_before);
  remove("crash.log");
  remove("drained.000.etdp");
  return failed;
}

TEST(failing_the_nth_allocation_leaks_nothing_and_leaves_a_valid_dump) {
  const etf_host_config configs[] = {
      {.recorder.clock = fake_clock},
      {.recorder.clock = fake_clock, .log_path = "crash.log", .drain_path = "drained.etdp"}};
  for (size_t i = 0; i < 2; i++) {
    long nth = 1;
    while (record_with_failure(nth, &configs[i]))
      nth++;
    CHECK(nth > 8);
  }
}

#ifndef _WIN32
TEST(a_file_size_limit_is_an_error_and_no_signal) {
  open_on_fake_clock(&recorder, 0);
  record_run(&recorder, 5000);
  CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}) == 0);
  CHECK(etf_write_file(&recorder, "run.etdp") == ETF_ERROR_IO && errno == EFBIG);
  etf_recorder_close(&recorder);
  CHECK_EQ(etf_recorder_open(&recorder, &(etf_host_config){.log_path = "crash.log"}), ETF_ERROR_IO);
  CHECK(access("crash.log", F_OK) != 0 && access("run.etdp", F_OK) != 0);
}
#endif

TEST(a_log_grows_under_names_and_a_ring_that_has_wrapped) {
  enum { RUNS = 400, KEPT = 30 };
  uint32_t spans[RUNS];
  for (int keeps_last = 0; keeps_last < 2; keeps_last++) {
    open_on_fake_clock(&recorder, 0);
    CHECK_OK(etf_set_keep_last(&recorder, keeps_last ? KEPT : 0));
    char name[2000] = "";
    for (int32_t run = 0; run < RUNS; run++) {
      // Now and then a run is far larger than any before it.
      spans[run] = run % 97 == 96 ? (uint32_t)(run * run / 2) : random_below(60);
      record_numbered_run(&recorder, run, spans[run]);
      memset(name, 'a' + run % 26, (size_t)run * 4 + 1);
      etf_span_end(&recorder, etf_span_begin(&recorder, name));
      CHECK_OK(etf_set_thread_name(&recorder, name + (size_t)run * 3));
      if (run % 97 < 95 && run % 20)
        continue;
      const etf_trace *trace = dump_of(&recorder);
      const size_t count = INFO(trace).block_count;
      CHECK_EQ(count, keeps_last && run >= KEPT ? KEPT : run + 1);
      for (size_t i = 0; i < count; i++) {
        const size_t number = (size_t)run + 1 - count + i;
        CHECK_EQ(block_at(trace, i).event_count, spans[number] + 2);
        CHECK_EQ(event_at(trace, i, spans[number] + 1).name.size_bytes, number * 4 + 1);
      }
      CHECK_EQ(block_at(trace, 0).thread_name.size_bytes, run + 1);
    }
    CHECK_OK(etf_recorder_status(&recorder));
    etf_recorder_close(&recorder);
  }
}

TEST(a_ring_takes_no_more_memory_than_its_runs_need) {
  open_on_fake_clock(&recorder, 0);
  CHECK_OK(etf_set_keep_last(&recorder, 10));
  for (int run = 0; run < 5000; run++)
    record_run(&recorder, 1000);
  CHECK(recorder.host.mapping_bytes <= 4 * 10 * 16 * 1000);
  etf_recorder_close(&recorder);
}
