// A child must never touch its parent's log or files.
#include "harness.h"

#include <sys/wait.h>
#include <unistd.h>

static etf_recorder recorder;

static uint64_t hash_of_file(const char *path) {
  FILE *file = fopen(path, "rb");
  uint64_t hash = 0;
  for (int byte; file && (byte = fgetc(file)) != EOF;)
    hash = hash * 31 + (uint64_t)byte + 1;
  CHECK(!file || fclose(file) == 0);
  return hash;
}

static uint64_t hash_of_files(void) {
  return hash_of_file("run.log") ^ hash_of_file("run.000.etdp") ^ hash_of_file("run.001.etdp");
}

enum { CLOSES, RECORDS, WRITES, ENDS_THE_RUN, DEEDS };

static void be_the_child(int deed, etf_name registered, etf_span open) {
  if (deed == ENDS_THE_RUN) {
    etf_span_end(&recorder, open);
    for (int i = 0; i < 20000; i++)
      etf_span_end(&recorder, etf_span_begin(&recorder, i % 2 ? "new name" : "op"));
    etf_run_end(&recorder);
  }
  if (deed == WRITES)
    CHECK_EQ(INFO(dump_of(&recorder)).block_count, 0);
  if (deed == RECORDS || deed == ENDS_THE_RUN) {
    for (int run = 0; run < 7; run++)
      record_run(&recorder, 10);
    etf_span_end(&recorder, etf_span_begin_registered(&recorder, registered));
    const etf_trace *trace = dump_of(&recorder);
    CHECK(INFO(trace).block_count == 7 && text_is(block_at(trace, 0).name, "label"));
    CHECK(text_is(event_at(trace, 6, 11).name, "registered"));
    CHECK(memcmp(&INFO(trace).losses, &(etf_losses){0}, sizeof(etf_losses)) == 0);
  }
  CHECK_OK(etf_recorder_close(&recorder));
  exit(0);
}

static void fork_while_recording(const char *log, const char *drain, int deed) {
  enum { RUNS = 300 };
  CHECK_OK(etf_recorder_open(
      &recorder,
      &(etf_host_config){.recorder.size_bytes = 64 << 10, .log_path = log, .drain_path = drain}));
  const etf_name registered = etf_name_register(&recorder, "registered");
  etf_set_label(&recorder, "label");
  if (!drain)
    etf_set_keep_last(&recorder, 20);
  for (int run = 0; run < RUNS; run++)
    record_run(&recorder, 30);
  etf_run_begin(&recorder, "Execute");
  const etf_span open = etf_span_begin(&recorder, "forks");
  const uint64_t before = hash_of_files();
  if (fork() == 0)
    be_the_child(deed, registered, open);
  int status = -1;
  CHECK(wait(&status) > 0 && status == 0 && hash_of_files() == before);
  CHECK_OK(etf_span_end(&recorder, open));
  etf_run_end(&recorder);
  CHECK_OK(etf_recorder_close(&recorder));
  const etf_trace_info info = INFO(read_files(drain ? drain : log));
  CHECK_EQ(info.block_count + info.losses.evicted_runs, RUNS + 1);
  remove("run.log");
  remove("run.000.etdp");
}

TEST(a_child_starts_over_in_memory_and_leaves_its_parents_files_alone) {
  for (int deed = 0; deed < DEEDS; deed++) {
    fork_while_recording("run.log", NULL, deed);
    fork_while_recording(NULL, "run.etdp", deed);
    fork_while_recording("run.log", "run.etdp", deed);
  }
}

TEST(a_child_keeps_its_names_while_its_parent_writes_over_them) {
  int to_child[2];
  CHECK(pipe(to_child) == 0);
  CHECK_OK(etf_recorder_open(
      &recorder, &(etf_host_config){.recorder.size_bytes = 4096, .log_path = "run.log"}));
  etf_set_label(&recorder, "before the fork");
  if (fork() == 0) {
    char go;
    CHECK(read(to_child[0], &go, 1) == 1);
    record_run(&recorder, 1);
    CHECK(text_is(block_at(dump_of(&recorder), 0).name, "before the fork"));
    _exit(0);
  }
  etf_set_label(&recorder, "a longer one, after it");
  etf_recorder_reset(&recorder);
  int status = -1;
  CHECK(write(to_child[1], "", 1) == 1 && wait(&status) > 0 && status == 0);
  etf_recorder_close(&recorder);
}

TEST(a_child_of_a_recorder_without_files_has_a_copy_of_its_runs) {
  open_on_fake_clock(&recorder, 0);
  record_run(&recorder, 1);
  if (fork() == 0) {
    record_run(&recorder, 1);
    _exit(INFO(dump_of(&recorder)).block_count != 2);
  }
  int status = -1;
  CHECK(wait(&status) > 0 && status == 0);
  etf_recorder_close(&recorder);
}
