// One process's part in a diff of two models.
#ifndef ETF_MEASURE_TRIAL_H
#define ETF_MEASURE_TRIAL_H

#include "cli/model_diff_job.h"
#include "measure/passes.h"

// The process was started for one if this is set: to the side that goes first.
#define ETF_TRIAL_VARIABLE "ETFAST_TRIAL"

// Where it writes each side's dump, after its 64-bit size. Kernels may print to the others.
enum { ETF_TRIAL_FILE = 3 };

// The plans must have the same methods.
void etf_make_trial(const etf_runtime *runtime, const etf_model_diff_job *job,
                    const etf_run_plan plans[2], size_t first);

#endif
