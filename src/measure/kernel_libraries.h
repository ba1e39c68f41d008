// Kernels that the runner is not linked with: the user's, and the wheel's for language models.
#ifndef ETF_MEASURE_KERNEL_LIBRARIES_H
#define ETF_MEASURE_KERNEL_LIBRARIES_H

#include "measure/run_plan.h"
#include "measure/runtime.h"

// It may start this program anew, with `words`, on the ExecuTorch that the user's Python has.
void etf_load_kernels(const etf_runtime *runtime, const etf_workload *work,
                      const etf_run_plan *plans, size_t plan_count, char **words);

#endif
