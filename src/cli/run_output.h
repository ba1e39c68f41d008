// The end of `etfast run`: it saves the recording, and prints its report.
#ifndef ETF_CLI_RUN_OUTPUT_H
#define ETF_CLI_RUN_OUTPUT_H

#include "measure/runner.h"

void etf_finish_recording(const etf_runtime *runtime, const etf_run_job *job, etf_tracer *tracer);

#endif
