// Has the runner make runs on one set of inputs, which this process has worked out. Failures end
// the command.
#ifndef ETF_LAUNCH_SAMPLE_RUN_H
#define ETF_LAUNCH_SAMPLE_RUN_H

#include "base/array.h"
#include "launch/runner.h"
#include "launch/scratch_file.h"
#include "measure/run_plan.h"
#include "tensors/elements.h"

typedef struct etf_sample_input {
  etf_tensor_view view;
  etf_scratch_file raw;
  char shape[12 * ETF_MAX_RANK];
} etf_sample_input;

typedef ETF_ARRAY(etf_sample_input) etf_sample;

etf_sample etf_make_sample(const etf_program *program, const etf_method_plan *method);
void etf_sample_free(etf_sample *sample);

// The runner gets the options of `arguments` that are not about inputs, and then the flags and
// values in `more`, which ends with null. It returns the recording.
etf_trace *etf_run_sample(const etf_sample *sample, const etf_arguments *arguments,
                          const char *const *more, const etf_model *model);

#endif
