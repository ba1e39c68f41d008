// Contenders take turns, so that each meets the machine in the same states.
#include "measure/run_timing.h"

#include "measure/hand_over.h"
#include "stats/statistics.h"

#include <etfast/etfast.h>

#include <stdlib.h>

static void time_pass(etf_driver *driver, etf_loaded_model *model, etf_samples *latencies) {
  const double latency_us = etf_pass(driver, model, ETF_PASS_PLAIN);
  const bool may_be_cut = driver->method->prompt_tokens && etf_progress_was_interrupted();
  if (!may_be_cut && !ETF_APPEND(*latencies, latency_us))
    etf_die("out of memory");
}

static uint64_t replayed_ns;

static uint64_t replayed_clock(void) {
  return replayed_ns;
}

void etf_stopwatch_open(etf_stopwatch *watch) {
  if (etf_recorder_open(&watch->recorder, NULL) != ETF_OK)
    etf_die("out of memory");
  etf_set_clock(&watch->recorder, replayed_clock, 1000000000, ETF_CLOCK_EXACT);
}

// It frees the latencies. Percentiles need no more than an even sample of them.
static void replay(etf_stopwatch *watch, const char *contender, etf_samples *latencies) {
  enum { MOST_RUNS = 100000 };
  etf_set_method(&watch->recorder, watch->title);
  for (size_t i = 0; i < latencies->count; i += latencies->count / MOST_RUNS + 1) {
    etf_run_begin(&watch->recorder, contender);
    replayed_ns += (uint64_t)(1000 * latencies->items[i]);
    etf_run_end(&watch->recorder);
  }
  free(latencies->items);
  *latencies = (etf_samples){0};
}

void etf_time_without_tracer(etf_stopwatch *watch) {
  etf_driver *driver = watch->driver;
  etf_loaded_model *model = driver->runtime->load(driver->method, NULL);
  etf_samples latencies = {0};
  etf_warm_up(driver, model);
  etf_progress loop = {"run", watch->runs};
  for (etf_progress_limit(&loop, watch->seconds); etf_progress_next(&loop);)
    time_pass(driver, model, &latencies);
  driver->runtime->unload(model);
  if (!latencies.count)
    replay(watch, "warm-up", &driver->warm_up_us);
  replay(watch, driver->method->prompt_tokens ? "generation" : "latency", &latencies);
}

void etf_compare_tracers(etf_stopwatch *watch) {
  etf_driver *driver = watch->driver;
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
  etf_progress loop = {"run", watch->runs};
  for (etf_progress_limit(&loop, watch->seconds); etf_progress_next(&loop);) {
    for (size_t i = 0; i < COUNT; i++) {
      const size_t turn = (size_t)((loop.begun + i) % COUNT);
      time_pass(driver, models[turn], &latencies[turn]);
    }
    if (loop.begun % RUNS_PER_DUMP == 0 || driver->method->prompt_tokens) {
      runtime->reset_tracer(tracers[STOCK]);
      runtime->reset_tracer(tracers[OURS]);
    }
  }
  for (size_t i = 0; i < COUNT; i++) {
    runtime->unload(models[i]);
    runtime->close_tracer(tracers[i]);
    replay(watch, names[i], &latencies[i]);
  }
}

void etf_hand_over_warm_up(etf_driver *driver) {
  etf_stopwatch watch = {driver};
  etf_stopwatch_open(&watch);
  snprintf(watch.title, sizeof watch.title, "%s", driver->method->name);
  replay(&watch, "warm-up", &driver->warm_up_us);
  etf_hand_over_log(&watch.recorder);
  etf_recorder_close(&watch.recorder);
}
