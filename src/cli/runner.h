// The work of etfast-run, in C. ExecuTorch comes in through a table of functions.
#ifndef ETF_CLI_RUNNER_H
#define ETF_CLI_RUNNER_H

#include "cli/progress.h"
#include "cli/run_job.h"

ETF_BEGIN_DECLS

typedef struct etf_tracer etf_tracer;
typedef struct etf_loaded_model etf_loaded_model;

// A failure in any of these ends the program with a message.
typedef struct etf_runtime {
  // Comes before the others.
  void (*start)(void);

  // ExecuTorch's version, and how many threads its kernels and delegates share.
  const char *version;
  size_t (*thread_count)(void);

  // `recording` is for etfast's tracer, and may be null.
  etf_tracer *(*open_tracer)(etf_tracer_kind kind, const etf_recording *recording);
  etf_recorder *(*recorder_of)(etf_tracer *tracer);
  void (*log_tensors)(etf_tracer *tracer, etf_sink *sink);
  // free() releases the dump.
  etf_status (*take_dump)(etf_tracer *tracer, void **dump, size_t *size_bytes);
  void (*reset_tracer)(etf_tracer *tracer);
  void (*close_tracer)(etf_tracer *tracer);

  // The tracer, which may be null, must outlive the model.
  etf_loaded_model *(*load)(const etf_model_files *files, etf_tracer *tracer);
  // Returns the wall-clock latency of Method::execute, in microseconds.
  double (*run)(etf_loaded_model *model);
  // Runs a model that has no tracer, and records the latency.
  void (*time)(etf_loaded_model *model, etf_recorder *recorder);
  void (*unload)(etf_loaded_model *model);
} etf_runtime;

static inline void etf_run_repeatedly(const etf_runtime *runtime, etf_loaded_model *model,
                                      const char *what, uint64_t count) {
  for (etf_progress loop = {what, count, 0, 0}; etf_progress_next(&loop);)
    runtime->run(model);
}

int etf_runner_main(const etf_runtime *runtime, int count, char **words);

ETF_END_DECLS

#endif
