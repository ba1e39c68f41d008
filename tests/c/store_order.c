// A log may be read after any instruction of its process. So a child records one instruction at a
// time, and each image that differs from the last is read. It is a program of its own, since
// neither qemu-user nor the sanitizers get along with ptrace.
#include "harness.h"

#include "format/log.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_BYTES = 1536, RUNS = 14 };

static struct shared {
  _Alignas(8) uint8_t log[LOG_BYTES];
  volatile int32_t finished_runs, resets_begun;
} *shared;

static uint32_t kernels_in(int32_t run) {
  return 1 + (uint32_t)(run * 5 % 7);
}

static void name_kernel(char name[16], int32_t run) {
  strcpy(name, "kernel a"); // NOLINT: it fits.
  name[7] = (char)('a' + run % 3);
}

// Times, names and metadata all follow from the run's number, so a torn record shows.
static void record_checkable_run(etf_recorder *recorder, int32_t run) {
  char name[16];
  name_kernel(name, run);
  fake_ticks = 1000 * (uint64_t)run;
  etf_set_bundled_input_index(recorder, run);
  etf_run_begin(recorder, "Execute");
  etf_delegate_log(recorder, NULL, run, 1, 2, &run, sizeof run);
  for (uint32_t i = 0; i < kernels_in(run); i++) {
    etf_span span = etf_span_begin_always(recorder, name, i == 2 ? 5 : 0, i);
    fake_ticks += 10;
    etf_span_end(recorder, span);
  }
  etf_run_end(recorder);
  shared->finished_runs = run + 1;
}

static void record(uint32_t keep_last) {
  static etf_recorder recorder;
  CHECK_OK(etf_recorder_init(&recorder, &(etf_config){shared->log, LOG_BYTES, fake_clock}));
  CHECK_OK(etf_track_open_spans(&recorder));
  CHECK_OK(etf_set_keep_last(&recorder, keep_last));
  etf_block_begin(&recorder, "Default", ETF_BLOCK_SETUP);
  CHECK(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
  raise(SIGSTOP);
  for (int32_t run = 0; run < RUNS; run++) {
    if (run == RUNS - 2 || run == RUNS - 5) {
      shared->resets_begun++;
      shared->finished_runs = 0;
      etf_recorder_reset(&recorder);
    }
    record_checkable_run(&recorder, run);
  }
  _exit(0);
}

// True if the run is whole; otherwise it has its first events.
static bool check_run(const etf_block *block) {
  const int32_t run = block->bundled_input_index;
  const uint64_t start = 1000 * (uint64_t)run;
  char name[16];
  name_kernel(name, run);
  CHECK(text_is(block->name, "Execute") && block->event_count <= kernels_in(run) + 2);
  etf_event event;
  for (uint32_t i = 0; etf_block_event(block, i, &event); i++) {
    if (i == 0)
      CHECK(event.delegate_id == run && event.metadata.size_bytes == sizeof run &&
            memcmp(event.metadata.data, &run, sizeof run) == 0);
    else if (i <= kernels_in(run))
      CHECK(text_is(event.name, name) && event.instruction == (int32_t)i - 1 &&
            event.end_ticks == start + 10 * (uint64_t)i &&
            event.start_ticks == event.end_ticks - 10);
    else
      CHECK(text_is(event.name, "Method::execute") && event.start_ticks == start);
  }
  return block->event_count == kernels_in(run) + 2;
}

static void check_image(void) {
  const etf_trace *trace = read_dump(shared->log, LOG_BYTES);
  const size_t count = INFO(trace).block_count;
  const bool has_load = count && text_is(block_at(trace, 0).name, "Default");
  CHECK(has_load || shared->resets_begun);
  int32_t newest_whole = -1;
  for (size_t i = has_load; i < count; i++) {
    const etf_block block = block_at(trace, i);
    CHECK(i == has_load || block.bundled_input_index == newest_whole + 1);
    if (check_run(&block))
      newest_whole = block.bundled_input_index;
    else
      CHECK_EQ(i, count - 1);
  }
  CHECK(newest_whole + 1 >= shared->finished_runs);
  for (size_t i = 0; i < INFO(trace).unfinished_count; i++)
    CHECK(i ? INFO(trace).unfinished[i].name.size_bytes == 8
            : text_is(INFO(trace).unfinished[0].name, "Method::execute"));
}

static void check_every_image(uint32_t keep_last) {
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(shared != MAP_FAILED);
  const pid_t child = fork();
  if (child == 0)
    record(keep_last);
  static uint8_t last[LOG_BYTES];
  int status = 0, images = 0, wrapped_images = 0;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    if (memcmp(last, shared->log, LOG_BYTES) != 0) {
      memcpy(last, shared->log, LOG_BYTES);
      check_image();
      images++;
      wrapped_images += ((const etf_log_header *)shared->log)->cursor <
                        ((const etf_log_header *)shared->log)->tail;
    }
    CHECK(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0);
  }
  CHECK(status == 0 && images > 500 && wrapped_images > 100);
}

TEST(every_image_of_a_full_ring_is_valid_and_has_the_last_finished_run) {
  check_every_image(ETF_AS_MANY_AS_FIT);
}

TEST(every_image_of_a_ring_of_one_run_is_valid_and_has_the_last_finished_run) {
  check_every_image(1);
}
