// The work of etfast-run. It measures, and writes what it has recorded to standard output.
#ifndef ETF_MEASURE_RUNNER_H
#define ETF_MEASURE_RUNNER_H

#include "measure/runtime.h"

ETF_BEGIN_DECLS

// Its first argument is "run", or else a trial's number.
int etf_runner_main(const etf_runtime *runtime, int count, char **words);

ETF_END_DECLS

#endif
