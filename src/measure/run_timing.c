// Contenders take turns, so that each meets the machine in the same states.
#include "measure/run_timing.h"

#include "render/views.h"
#include "terminal/output.h"

#include <stdlib.h>

static void time_pass(etf_driver *driver, etf_loaded_model *model, etf_samples *latencies) {
  const double latency_us = etf_pass(driver, model, ETF_PASS_PLAIN);
  const bool may_be_cut = driver->method->prompt_tokens && etf_progress_was_interrupted();
  if (!may_be_cut && !ETF_APPEND(*latencies, latency_us))
    etf_die("out of memory");
}

void etf_time_without_tracer(etf_driver *driver, etf_progress loop, double seconds) {
  etf_loaded_model *model = driver->runtime->load(driver->method, NULL);
  etf_samples latencies = {0};
  etf_warm_up(driver, model);
  for (etf_progress_limit(&loop, seconds); etf_progress_next(&loop);)
    time_pass(driver, model, &latencies);
  driver->runtime->unload(model);
  etf_print_latencies(etf_output_open(NULL),
                      (const char *[]){driver->method->prompt_tokens ? "generation" : "latency"},
                      &latencies, 1);
  etf_output_close();
  free(latencies.items);
}

void etf_compare_tracers(etf_driver *driver, etf_progress loop, double seconds) {
  enum { UNTRACED, STOCK, OURS, COUNT, RUNS_PER_DUMP = 64 };
  static const char *const names[COUNT] = {"no tracer", "ETDumpGen", "etfast"};
  const etf_runtime *runtime = driver->runtime;
  etf_tracer *const tracers[COUNT] = {NULL, runtime->open_tracer(ETF_TRACER_ETDUMPGEN, NULL),
                                      runtime->open_tracer(ETF_TRACER_ETFAST, NULL)};
  etf_loaded_model *models[COUNT];
  etf_samples latencies[COUNT] = {{0}};
  for (size_t i = 0; i < COUNT; i++) {
    models[i] = runtime->load(driver->method, tracers[i]);
    etf_warm_up(driver, models[i]);
  }
  for (etf_progress_limit(&loop, seconds); etf_progress_next(&loop);) {
    for (size_t i = 0; i < COUNT; i++) {
      const size_t turn = (size_t)((loop.begun + i) % COUNT);
      time_pass(driver, models[turn], &latencies[turn]);
    }
    if (loop.begun % RUNS_PER_DUMP == 0 || driver->method->prompt_tokens) {
      runtime->reset_tracer(tracers[STOCK]);
      runtime->reset_tracer(tracers[OURS]);
    }
  }
  etf_printer *out = etf_output_open(NULL);
  etf_print_latencies(out, names, latencies, COUNT);
  etf_print(out, "\n");
  etf_output_close();
  for (size_t i = 0; i < COUNT; i++) {
    runtime->unload(models[i]);
    runtime->close_tracer(tracers[i]);
    free(latencies[i].items);
  }
}
