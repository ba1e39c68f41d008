// Looks at a method's outputs between its runs. Failures end the program.
#ifndef ETF_MEASURE_OUTPUT_WATCH_H
#define ETF_MEASURE_OUTPUT_WATCH_H

#include "base/array.h"
#include "format/tags.h"
#include "measure/runtime.h"

// A zeroed one has seen nothing.
typedef struct etf_output_watch {
  const etf_method_plan *method;
  etf_outputs_tag faults;
  ETF_ARRAY(uint64_t) first_hashes;
  uint64_t runs, unchecked_runs, size_bytes;
} etf_output_watch;

// For a model that has just been loaded.
void etf_output_watch_restart(etf_output_watch *watch, const etf_method_plan *method);

// Comes after each run. Large outputs are read only now and then, since that empties the caches.
void etf_output_watch_follow(etf_output_watch *watch, const etf_runtime *runtime,
                             etf_loaded_model *model, etf_recorder *recorder);

// Comes after the last run.
void etf_output_watch_finish(etf_output_watch *watch, const etf_runtime *runtime,
                             etf_loaded_model *model, etf_recorder *recorder);

#endif
