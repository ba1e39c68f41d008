// One process's part in a diff of two models.
#ifndef ETF_MEASURE_TRIAL_H
#define ETF_MEASURE_TRIAL_H

#include "measure/runtime.h"

typedef struct etf_trial_job {
  etf_workload work;
  etf_paths data_after;
  etf_optional_count runs;
} etf_trial_job;

// The second has them together with the workload's, and no `run`.
extern const etf_option etf_trial_options[];
extern const etf_command etf_trial_command;

// It hands over a log for each of the two models. Trials count from 0, and in the odd ones the
// second model goes first. `words` are the program's own.
void etf_make_trial(const etf_runtime *runtime, etf_trial_job *job, const char *const *paths,
                    size_t number, char **words);

#endif
