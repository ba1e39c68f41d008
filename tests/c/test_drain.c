// The drain: rolling over, failing disks, kills, and reading while it is written.
#include "failures.h"
#include "harness.h"

#include "read/trace.h"

#include <sys/stat.h>
#include <unistd.h>

#ifndef _WIN32
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#endif

static etf_recorder recorder;

static void open_draining(size_t limit_bytes, uint64_t file_bytes) {
  const etf_host_config config = {.recorder = {.size_bytes = limit_bytes, .clock = fake_clock},
                                  .drain_path = "run.etdp",
                                  .drain_file_bytes = file_bytes};
  CHECK_OK(etf_recorder_open(&recorder, &config));
}

TEST(a_drain_loses_nothing_and_rolls_over) {
  enum { RUNS = 3000, FILE_BYTES = 200000 };
  static uint32_t spans[RUNS];
  open_draining(16384, FILE_BYTES);
  CHECK_EQ(etf_set_keep_last(&recorder, 1), ETF_ERROR_ARGUMENT);
  for (int32_t run = 0; run < RUNS; run++) {
    char name[32];
    snprintf(name, sizeof name, "name %d", run);
    record_numbered_run(&recorder, run, spans[run] = random_below(run % 100 ? 40 : 800));
    etf_span_end(&recorder, etf_span_begin(&recorder, name));
    etf_span_end(&recorder, (etf_span){.seal = 1});
    if (run == 1234)
      etf_recorder_reset(&recorder);
    if (run % 500 == 499)
      CHECK(INFO(read_files("run.etdp")).block_count > (size_t)run - 100);
  }
  CHECK_OK(etf_recorder_close(&recorder));
  const etf_trace *trace = read_files("run.etdp");
  CHECK(INFO(trace).block_count == RUNS && INFO(trace).dump_count > 10);
  CHECK(memcmp(&INFO(trace).losses, &(etf_losses){.bad_calls = RUNS}, sizeof(etf_losses)) == 0);
  for (size_t run = 0; run < RUNS; run++) {
    char name[32];
    snprintf(name, sizeof name, "name %zu", run);
    CHECK(block_at(trace, run).bundled_input_index == (int32_t)run &&
          text_is(event_at(trace, run, spans[run] + 1).name, name));
  }
  struct stat file;
  CHECK(stat("run.003.etdp", &file) == 0 && file.st_size <= FILE_BYTES &&
        file.st_size > FILE_BYTES / 2);
  CHECK_EQ(etf_recorder_open(&recorder, &(etf_host_config){.drain_path = "run.etdp"}),
           ETF_ERROR_EXISTS);
}

TEST(a_drain_that_cannot_write_keeps_its_runs_and_tries_again) {
  open_draining(16384, 20000);
  CHECK(etf_folder_create("run.001.etdp"));
  for (int32_t run = 0; run < 200; run++)
    record_numbered_run(&recorder, run, 20);
  CHECK_EQ(etf_recorder_status(&recorder), ETF_ERROR_EXISTS);
  CHECK(rmdir("run.001.etdp") == 0);
  record_numbered_run(&recorder, 200, 20);
  CHECK_OK(etf_recorder_close(&recorder));
  const etf_trace_info info = INFO(read_files("run.etdp"));
  CHECK(info.block_count > 40 && info.losses.dropped_runs > 0);
  CHECK_EQ(info.block_count + info.losses.dropped_runs, 201);
}

TEST(a_drain_works_on_a_buffer_that_also_holds_its_dump) {
  static uint8_t memory[16384];
  CHECK_OK(etf_recorder_open(
      &recorder, &(etf_host_config){.recorder = {.memory = memory, .size_bytes = sizeof memory},
                                    .drain_path = "run.etdp"}));
  CHECK_OK(etf_reserve_dump_room(&recorder));
  for (int run = 0; run < 100; run++)
    record_run(&recorder, 20);
  void *dump;
  size_t size_bytes;
  CHECK_OK(etf_write_in_place(&recorder, &dump, &size_bytes));
  CHECK_OK(etf_recorder_close(&recorder));
  CHECK_EQ(INFO(read_files("run.etdp")).event_count, 100 * 21);
}

enum { SPANS = 20 };

// Its runs are whole, and rise in their numbers. Returns how many there are.
static size_t check_whole_runs(const etf_trace *trace) {
  for (size_t i = 0; i < INFO(trace).block_count; i++) {
    CHECK_EQ(block_at(trace, i).event_count, SPANS + 1);
    CHECK(!i ||
          block_at(trace, i).bundled_input_index > block_at(trace, i - 1).bundled_input_index);
  }
  return INFO(trace).block_count;
}

static void drain_runs(int32_t count) {
  for (int32_t run = 0; run < count; run++)
    record_numbered_run(&recorder, run, SPANS);
}

#ifndef _WIN32
static void remove_drained_files(void) {
  char path[32];
  int number = 0;
  do
    snprintf(path, sizeof path, "run.%03d.etdp", number++);
  while (remove(path) == 0);
}

TEST(a_disk_that_fills_up_at_any_byte_leaves_whole_runs_and_says_what_is_missing) {
  enum { RUNS = 40 };
  size_t cut_off = 0;
  for (off_t limit = 36; limit < 48000; limit += 61) {
    const bool recovers = limit % 2;
    open_draining(4096, 1 << 16);
    disk_limit = limit;
    drain_runs(RUNS);
    check_whole_runs(read_files("run.etdp"));
    disk_limit = recovers ? 0 : limit;
    const etf_status status = etf_recorder_close(&recorder);
    disk_limit = 0;
    const etf_trace *trace = read_files("run.etdp");
    CHECK_EQ(trace->gaps.unclosed_drains, status != ETF_OK);
    CHECK(status == ETF_OK ? check_whole_runs(trace) + INFO(trace).losses.dropped_runs == RUNS
                           : !recovers && check_whole_runs(trace) < RUNS);
    cut_off += status != ETF_OK;
    remove_drained_files();
  }
  CHECK(cut_off > 300);
}

// It says how many runs it has finished, in shared memory.
static pid_t start_endless_drain(volatile int32_t *finished) {
  *finished = 0;
  const pid_t parent = getpid(), child = fork();
  if (child == 0) {
    open_draining(8192, 30000);
    // A test that fails must not leave it filling the disk.
    for (int32_t run = 0; getppid() == parent; *finished = ++run)
      record_numbered_run(&recorder, run, SPANS);
    _exit(1);
  }
  while (!*finished)
    usleep(50);
  return child;
}

static void check_unclosed(int32_t least_runs) {
  const etf_trace *trace = read_files("run.etdp");
  const size_t count = check_whole_runs(trace);
  CHECK(trace->gaps.unclosed_drains == 1 && (int32_t)count >= least_runs);
  CHECK(!count || block_at(trace, count - 1).bundled_input_index == (int32_t)count - 1);
}

TEST(a_drain_reads_while_it_is_written_and_after_each_of_200_kills) {
  volatile int32_t *finished =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  unsetenv("ETFAST_TEST_DUMPS");
  for (int round = 0; round < 200; round++) {
    const pid_t child = start_endless_drain(finished);
    usleep(random_below(1500));
    for (int reads = 0; reads < 2 && round % 4 == 0; reads++)
      check_unclosed(0);
    CHECK(kill(child, SIGKILL) == 0 && wait(NULL) == child);
    // Only what a quarter of its memory holds may be missing.
    check_unclosed(*finished - 7);
    remove_drained_files();
  }
}
#endif

TEST(missing_files_are_counted_and_hide_no_others) {
  open_draining(4096, 8192);
  drain_runs(40);
  CHECK_OK(etf_recorder_close(&recorder));
  CHECK(!etf_trace_has_gaps(read_files("run.etdp")) &&
        !etf_trace_has_gaps(read_files("run.002.etdp")));
  const size_t files = INFO(read_files("run.etdp")).dump_count;
  const size_t in_two =
      INFO(read_files("run.000.etdp")).block_count + INFO(read_files("run.002.etdp")).block_count;
  CHECK(files > 4 && remove("run.000.etdp") == 0 && remove("run.002.etdp") == 0);
  const etf_trace *trace = read_files("run.etdp");
  CHECK(check_whole_runs(trace) == 40 - in_two && trace->gaps.missing_files == 2 &&
        !trace->gaps.unclosed_drains);
  char last[32];
  snprintf(last, sizeof last, "run.%03zu.etdp", files - 1);
  CHECK(remove(last) == 0 && read_files("run.etdp")->gaps.unclosed_drains == 1);
  // What an earlier recording left under the name is not this one's.
  open_draining(4096, 0);
  drain_runs(3);
  CHECK_OK(etf_recorder_close(&recorder));
  CHECK(check_whole_runs(read_files("run.etdp")) == 3 &&
        !etf_trace_has_gaps(read_files("run.etdp")));
}

TEST(a_drain_stays_in_its_folder_and_holds_no_descriptor) {
  const int next_free = dup(0);
  CHECK(close(next_free) == 0);
  open_draining(4096, 8192);
  drain_runs(10);
  CHECK(dup(0) == next_free && etf_folder_create("elsewhere") && chdir("elsewhere") == 0);
  drain_runs(30);
  CHECK_OK(etf_recorder_close(&recorder));
  CHECK_EQ(INFO(read_files("../run.etdp")).block_count, 40);
}

TEST(a_drain_without_runs_is_a_recording_without_runs) {
  open_draining(4096, 0);
  CHECK_EQ(read_files("run.etdp")->gaps.unclosed_drains, 1);
  CHECK_OK(etf_recorder_close(&recorder));
  CHECK(!etf_trace_has_gaps(read_files("run.etdp")) &&
        !INFO(read_files("run.000.etdp")).block_count);
}
