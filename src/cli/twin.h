// A delegate profiles itself whenever there is a tracer, so latency comes from a twin that has
// none.
#ifndef ETF_CLI_TWIN_H
#define ETF_CLI_TWIN_H

#include "cli/passes.h"
#include "cli/peak_memory.h"

bool etf_needs_twin(const etf_run_job *job, const etf_method_plan *method);

// Makes the loop's passes. The twin is loaded only after `peak` has seen some.
void etf_run_with_twin(etf_driver *driver, etf_loaded_model *model, etf_progress *loop,
                       etf_peak_watch *peak);

#endif
