// What the tests share: a clock, a stream, and reading a recorder's dump back.
#include "harness.h"

#include "read/trace.h"
#include "record/hash.h"

uint64_t fake_ticks;
uint64_t fake_clock(void) {
  return fake_ticks;
}

uint32_t random_below(uint32_t limit) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (uint32_t)(state >> 33) % limit;
}

void open_on_fake_clock(etf_recorder *recorder, size_t limit_bytes) {
  const etf_host_config config = {
      .recorder = {.size_bytes = limit_bytes, .clock = fake_clock, .tick_hz = 1000},
      .clock_mode = ETF_CLOCK_EXACT};
  CHECK_OK(etf_recorder_open(recorder, &config));
}

void record_run(etf_recorder *recorder, uint32_t spans) {
  etf_run_begin(recorder, "Execute");
  for (uint32_t i = 0; i < spans; i++) {
    etf_set_instruction(recorder, 0, i);
    etf_span span = etf_span_begin(recorder, "op");
    fake_ticks += 10;
    etf_span_end(recorder, span);
  }
  etf_run_end(recorder);
}

static etf_status collect(void *context, const void *data, size_t size_bytes) {
  collected *bytes = context;
  if (++bytes->writes >= bytes->fail_at && bytes->fail_at)
    return ETF_ERROR_IO;
  uint8_t *grown = realloc(bytes->data, bytes->size_bytes + size_bytes);
  CHECK(grown);
  bytes->data = grown;
  memcpy(bytes->data + bytes->size_bytes, data, size_bytes);
  bytes->size_bytes += size_bytes;
  return ETF_OK;
}

etf_stream collect_into(collected *bytes) {
  return (etf_stream){collect, bytes};
}

static void save_for_verifier(const void *dump, size_t size_bytes) {
  const char *folder = getenv("ETFAST_TEST_DUMPS");
  char path[4096];
  if (!folder)
    return;
  snprintf(path, sizeof path, "%s/%08x.etdp", folder, (unsigned)etf_hash(dump, size_bytes, 0));
  FILE *file = fopen(path, "wb");
  CHECK(file && fwrite(dump, 1, size_bytes, file) == size_bytes && fclose(file) == 0);
}

static etf_trace *current;
static void *current_bytes;

static const etf_trace *checked(etf_status status, const etf_error *error) {
  if (status != ETF_OK)
    fprintf(stderr, "%s\n", error->message);
  CHECK_OK(status);
  for (size_t i = 0; i < current->dumps.count; i++)
    save_for_verifier(current->dumps.items[i].data - 4, current->dumps.items[i].size_bytes + 4);
  return current;
}

const etf_trace *read_dump(const void *dump, size_t size_bytes) {
  etf_trace_close(current);
  free(current_bytes);
  CHECK(dump && size_bytes && (current_bytes = malloc(size_bytes)));
  etf_error error;
  return checked(
      etf_trace_open_memory(memcpy(current_bytes, dump, size_bytes), size_bytes, &current, &error),
      &error);
}

const etf_trace *read_files(const char *path) {
  etf_trace_close(current);
  etf_error error;
  return checked(etf_trace_open(&path, 1, &current, &error), &error);
}

const etf_trace *dump_of(etf_recorder *recorder) {
  collected streamed = {0}, log = {0};
  const etf_stream to_streamed = collect_into(&streamed), to_log = collect_into(&log);
  void *dump;
  size_t size_bytes;
  CHECK_OK(etf_write_alloc(recorder, &dump, &size_bytes));
  CHECK_OK(etf_write_etdump(recorder, &to_streamed));
  CHECK(streamed.size_bytes == size_bytes && memcmp(streamed.data, dump, size_bytes) == 0);
  CHECK_OK(etf_write_log(recorder, &to_log));
  const etf_dump *converted = read_dump(log.data, log.size_bytes)->dumps.items;
  CHECK(converted->size_bytes + 4 == size_bytes &&
        memcmp(converted->data - 4, dump, size_bytes) == 0);
  const etf_trace *trace = read_dump(dump, size_bytes);
  free(dump);
  free(streamed.data);
  free(log.data);
  return trace;
}

etf_block block_at(const etf_trace *trace, size_t index) {
  etf_block block;
  CHECK(etf_trace_block(trace, index, &block));
  return block;
}

etf_event event_at(const etf_trace *trace, size_t block, size_t index) {
  const etf_block found = block_at(trace, block);
  etf_event event;
  CHECK(etf_block_event(&found, index, &event));
  return event;
}

bool text_is(etf_text text, const char *expected) {
  return text.data && text.size_bytes == strlen(expected) &&
         memcmp(text.data, expected, text.size_bytes) == 0;
}

void record_numbered_run(etf_recorder *recorder, int32_t number, uint32_t spans) {
  etf_set_bundled_input_index(recorder, number);
  record_run(recorder, spans);
}
