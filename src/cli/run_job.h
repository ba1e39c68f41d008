// What `etfast run` takes, for its help and for etfast-run, which does the work.
#ifndef ETF_CLI_RUN_JOB_H
#define ETF_CLI_RUN_JOB_H

#include "cli/command_line.h"
#include "options/recording.h"

ETF_BEGIN_DECLS

extern const etf_command etf_run_description;

// In the order of --tracer's choices.
typedef enum etf_tracer_kind {
  ETF_TRACER_ETFAST,
  ETF_TRACER_ETDUMPGEN,
  ETF_TRACER_NONE
} etf_tracer_kind;

typedef struct etf_model_files {
  const char *path, *method;
  etf_paths inputs; // One for each tensor input, or none to have them made up.
  etf_paths data;
  char hash[17];
  bool is_delegated;
} etf_model_files;

typedef struct etf_run_job {
  etf_model_files model;
  etf_recording recording;
  const char *output, *tensors_path, *etrecord_path;
  etf_optional_count runs;
  uint64_t warmup;
  int tracer;
  bool compares;
} etf_run_job;

// Fills in the defaults that depend on other flags, and dies if flags contradict each other.
void etf_run_job_settle(etf_run_job *job, const etf_arguments *arguments);

// Dies unless the model is whole and has the method. Fills in what it learns.
void etf_model_files_check(etf_model_files *model);

ETF_END_DECLS

#endif
