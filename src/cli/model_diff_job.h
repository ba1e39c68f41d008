// What `etfast diff` takes for two models, for its help and for etfast-run, which does the work.
#ifndef ETF_CLI_MODEL_DIFF_JOB_H
#define ETF_CLI_MODEL_DIFF_JOB_H

#include "cli/gate.h"
#include "measure/workload.h"

extern const etf_command etf_model_diff_description;

typedef struct etf_model_diff_job {
  etf_gate_flags gate;
  etf_workload work;
  etf_paths data_after, etrecords;
  const char *dump_paths[2];
  etf_optional_count runs;
  double seconds;
} etf_model_diff_job;

// Whether the words after "diff" name a model, other than with --pte.
bool etf_names_a_model(char *const *words);

#endif
