// A pass is one run of a method; or, for a language model, all the runs of one generation.
#ifndef ETF_MEASURE_PASSES_H
#define ETF_MEASURE_PASSES_H

#include "format/tags.h"
#include "measure/output_watch.h"
#include "measure/peak_memory.h"
#include "measure/run_plan.h"
#include "measure/runtime.h"
#include "stats/statistics.h"
#include "terminal/progress.h"

typedef struct etf_driver {
  const etf_runtime *runtime;
  const etf_workload *work;
  const etf_method_plan *method;
  etf_recorder *recorder;   // Null under another tracer, or none.
  etf_peak_watch *peak;     // May be null.
  etf_output_watch outputs; // It looks while it has a method.
  uint64_t tensor_checksum; // Of those that the last run has logged.
  uint32_t tokens_fed,
      tokens_with_sizes[3]; // The second: counts for which the sizes are stored, plus 1.
  bool has_small_log;
  etf_samples warm_up_us; // Of the last warm-up.
  uint64_t next_start_ns, passes, overruns;
  // A language model's generations are sampled whole, so that their rates hold no tracer's cost.
  etf_detail_turn generations;
} etf_driver;

typedef enum etf_pass_kind {
  ETF_PASS_WARM_UP,     // Not recorded, and short.
  ETF_PASS_PLAIN,       // The model's tracer, if it has one, decides how much to record.
  ETF_PASS_DETAILED,    // etfast's tracer records the operators.
  ETF_PASS_LATENCY_ONLY // It records the latency, and is taken out of the model meanwhile.
} etf_pass_kind;

// Returns the time within Method::execute, in microseconds.
double etf_pass(etf_driver *driver, etf_loaded_model *model, etf_pass_kind kind);

// For a model that has just been loaded.
static inline void etf_forget_sizes(etf_driver *driver) {
  driver->tokens_fed = 0;
  memset(driver->tokens_with_sizes, 0, sizeof driver->tokens_with_sizes);
}

void etf_warm_up(etf_driver *driver, etf_loaded_model *model);

// Dies unless the runtime then has that many.
void etf_use_threads(const etf_runtime *runtime, uint32_t count);

// Also names the model for the runs to come. The recorder must be fresh.
void etf_store_run_context(const etf_driver *driver, const etf_run_plan *plan,
                           const etf_recording *recording);

// It may start this program anew, with `words`, on the ExecuTorch that the user's Python has.
void etf_load_kernels(const etf_runtime *runtime, const etf_workload *work,
                      const etf_run_plan *plans, size_t plan_count, char **words);

void etf_load_backends(const etf_runtime *runtime, const etf_run_plan *plan);

// In that folder of a package. Null if there is none; free() releases it.
char *etf_find_library(const char *folder, const char *inner, const char *name);

// Takes about a third of a second, and 128 MiB.
etf_peaks_tag etf_measure_peaks(uint32_t threads);

#endif
