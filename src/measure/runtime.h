// ExecuTorch, as the table of functions that etfast-run drives.
#ifndef ETF_MEASURE_RUNTIME_H
#define ETF_MEASURE_RUNTIME_H

#include "measure/method_plan.h"
#include "measure/run_job.h"
#include "tensors/elements.h"

ETF_BEGIN_DECLS

typedef struct etf_tracer etf_tracer;
typedef struct etf_loaded_model etf_loaded_model;

// A failure in any of these ends the program with a message.
typedef struct etf_runtime {
  // Comes before the others.
  void (*start)(bool is_verbose);

  // ExecuTorch's version, and the folder of its package.
  const char *version, *folder;
  bool (*is_etfasts_copy)(void); // It came with etfast, or with its bundle.
  bool (*has_operator)(const char *name);
  bool (*has_backend)(const char *id);
  bool (*load_library)(const char *path); // On a failure, dlerror() says why.

  // How many threads its kernels and delegates share. It may change only while no model is loaded.
  size_t (*thread_count)(void);
  void (*set_thread_count)(uint32_t count);

  // `recording` is for etfast's tracer, and may be null.
  etf_tracer *(*open_tracer)(etf_tracer_kind kind, const etf_recording *recording);
  etf_recorder *(*recorder_of)(etf_tracer *tracer);
  void (*log_tensors)(etf_tracer *tracer, etf_sink *sink);
  // Of ETDumpGen; null if it fails. free() releases it.
  void *(*take_dump)(etf_tracer *tracer, size_t *size_bytes);
  void (*reset_tracer)(etf_tracer *tracer);
  void (*close_tracer)(etf_tracer *tracer);

  // The tracer, which may be null, must outlive the model.
  etf_loaded_model *(*load)(const etf_method_plan *plan, etf_tracer *tracer);
  // Sets a language model's inputs for its next runs.
  void (*feed)(etf_loaded_model *model, uint32_t position, uint32_t token_count);
  // Returns the wall-clock latency of Method::execute, in microseconds.
  double (*run)(etf_loaded_model *model);
  // Of its last run. `index` counts the tensors, and past the last they return false.
  bool (*input)(etf_loaded_model *model, size_t index, etf_tensor_view *view);
  bool (*output)(etf_loaded_model *model, size_t index, etf_tensor_view *view);
  // The same for its tensors with dynamic shapes. It gives their place among the values, from 1; or
  // 0.
  uint32_t (*dynamic_value)(etf_loaded_model *model, size_t index, etf_tensor_view *view);
  void (*unload)(etf_loaded_model *model);
} etf_runtime;

// Its first argument is "run", "serve", or else a trial's number.
int etf_runner_main(const etf_runtime *runtime, int count, char **words);

ETF_END_DECLS

#endif
