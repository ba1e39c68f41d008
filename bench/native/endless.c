// bench_endless ring|drain [PATH]: 100 million spans under a 16 MiB limit.
// bench_endless dump PATH RUNS [vary]: writes a dump of runs of 2,001 spans, for the readers'
// benchmarks.
#include <etfast/etfast.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static etf_recorder recorder;

// With `varies`, no two runs have the same sequence of operators.
static void record_run(uint32_t operators, bool varies) {
  static const char *const names[] = {"native_call_add.out", "native_call_mm.out",
                                      "native_call_relu.out", "native_call_softmax.out"};
  static uint32_t random = 1;
  etf_run_begin(&recorder, "Execute");
  for (uint32_t i = 0; i < operators; i++) {
    random = random * 1664525 + 1013904223;
    etf_set_instruction(&recorder, 0, i);
    etf_span call = etf_span_begin(&recorder, "OPERATOR_CALL");
    etf_span_end(&recorder, etf_span_begin(&recorder, names[varies ? random >> 30 : 0]));
    etf_span_end(&recorder, call);
  }
  etf_run_end(&recorder);
}

static long resident_kib(void) {
  char line[128] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file))
    abort();
  fclose(file);
  return strtol(line + strcspn(line, " "), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static int run_endlessly(const char *drain_path) {
  enum { RUNS = 50000, OPERATORS = 1000 };
  const etf_host_config config = {.recorder.size_bytes = 16 << 20, .drain_path = drain_path};
  if (etf_recorder_open(&recorder, &config) != ETF_OK)
    return 1;
  if (!drain_path)
    etf_set_keep_last(&recorder, ETF_AS_MANY_AS_FIT);
  long early_kib = 0;
  for (int run = 0; run < RUNS; run++) {
    record_run(OPERATORS, false);
    early_kib = run == RUNS / 10 ? resident_kib() : early_kib;
  }
  printf("{\"spans\": %d, \"early_kib\": %ld, \"final_kib\": %ld}\n", RUNS * (2 * OPERATORS + 1),
         early_kib, resident_kib());
  return etf_recorder_status(&recorder) != ETF_OK || etf_recorder_close(&recorder) != ETF_OK;
}

int main(int count, char **words) {
  if (count < 4)
    return count < 2 ? 2 : run_endlessly(words[2]);
  etf_recorder_open(&recorder, NULL);
  for (long run = strtol(words[3], NULL, 10); run > 0; run--)
    record_run(1000, count > 4);
  return etf_write_file(&recorder, words[2]) != ETF_OK;
}
