// One recorder a thread, merged afterwards.
#include "harness.h"

#include <pthread.h>

enum { THREADS = 8, RUNS = 50, SPANS = 200 };

typedef struct worker {
  etf_recorder recorder;
  etf_buffer_sink buffer;
  etf_file_sink file;
  uint8_t memory[RUNS * 64 + 64];
  int32_t number;
} worker;

static void *work(void *context) {
  worker *self = context;
  etf_recorder *recorder = &self->recorder;
  char name[32];
  snprintf(name, sizeof name, "worker %d", (int)self->number);
  CHECK_OK(etf_recorder_open(recorder, NULL));
  CHECK_OK(etf_set_thread_name(recorder, name));
  CHECK_OK(self->number % 2
               ? etf_file_sink_open(&self->file, name)
               : etf_buffer_sink_init(&self->buffer, self->memory, sizeof self->memory, 0));
  etf_set_sink(recorder, self->number % 2 ? &self->file.sink : &self->buffer.sink);
  etf_set_debug_level(recorder, ETF_DEBUG_PROGRAM_OUTPUTS);
  for (int32_t run = 0; run < RUNS; run++) {
    etf_run_begin(recorder, "Execute");
    for (int i = 0; i < SPANS; i++)
      etf_span_end(recorder, etf_span_begin(recorder, i % 2 ? name : "shared"));
    etf_run_end(recorder);
    const int32_t serial = self->number * RUNS + run;
    ETF_LOG_TENSOR(recorder, ETF_PROGRAM_OUTPUT, ETF_INT32, &serial, 1);
  }
  return NULL;
}

static void check_merged(const etf_trace *trace, const uint8_t *tensors) {
  CHECK(INFO(trace).event_count == (uint64_t)THREADS * RUNS * (SPANS + 2) &&
        INFO(trace).thread_count == THREADS);
  for (size_t i = 0; i < (size_t)THREADS * RUNS; i++) {
    char name[32];
    snprintf(name, sizeof name, "worker %zu", i / RUNS);
    CHECK(text_is(block_at(trace, i).thread_name, name) &&
          text_is(event_at(trace, i, 1).name, name));
    const etf_stored_value value = event_at(trace, i, SPANS + 1).value;
    etf_stored_tensor tensor;
    CHECK(etf_value_tensor(&value, 0, &tensor) &&
          memcmp(tensors + tensor.offset, &(int32_t){(int32_t)i}, 4) == 0);
  }
}

TEST(eight_threads_merge_with_exact_counts_names_and_tensors) {
  static worker workers[THREADS];
  pthread_t threads[THREADS];
  etf_recorder *recorders[THREADS];
  for (int32_t i = 0; i < THREADS; i++) {
    workers[i].number = i;
    recorders[i] = &workers[i].recorder;
    CHECK(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_join(threads[i], NULL) == 0);
  collected dump = {0}, tensors = {0};
  const etf_stream to_dump = collect_into(&dump), to_tensors = collect_into(&tensors);
  CHECK_EQ(etf_write_merged(recorders, THREADS, &to_dump, NULL), ETF_ERROR_ARGUMENT);
  CHECK_OK(etf_write_merged(recorders, THREADS, &to_dump, &to_tensors));
  check_merged(read_dump(dump.data, dump.size_bytes), tensors.data);
  for (int i = 0; i < THREADS; i++) {
    etf_recorder_close(recorders[i]);
    CHECK(i % 2 == 0 || etf_file_sink_close(&workers[i].file) == ETF_OK);
  }
  free(dump.data);
  free(tensors.data);
}

TEST(threads_on_different_clocks_are_not_merged) {
  static etf_recorder first, second;
  open_on_fake_clock(&first, 0);
  CHECK_OK(etf_recorder_open(&second, NULL));
  record_run(&first, 1);
  record_run(&second, 1);
  collected dump = {0};
  const etf_stream stream = collect_into(&dump);
  CHECK_EQ(etf_write_merged((etf_recorder *[]){&first, &second}, 2, &stream, NULL),
           ETF_ERROR_ARGUMENT);
  etf_recorder_close(&first);
  etf_recorder_close(&second);
}
