// A delegate profiles itself whenever there is a tracer, so latency comes from a twin that has
// none.
#ifndef ETF_CLI_TWIN_H
#define ETF_CLI_TWIN_H

#include "cli/runner.h"

bool etf_needs_twin(const etf_run_job *job);

// Makes the job's runs, and unloads the model.
void etf_run_with_twin(const etf_runtime *runtime, const etf_run_job *job, etf_loaded_model *model,
                       etf_recorder *recorder);

#endif
