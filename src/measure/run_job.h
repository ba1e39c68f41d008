// What `etfast run` asks etfast-run to measure.
#ifndef ETF_MEASURE_RUN_JOB_H
#define ETF_MEASURE_RUN_JOB_H

#include "measure/workload.h"
#include "options/recording.h"

ETF_BEGIN_DECLS

// The second has them together with the workload's and the recording's, and no `run`.
extern const etf_option etf_run_options[];
extern const etf_command etf_run_job_command;

// In the order of --tracer's choices.
typedef enum etf_tracer_kind {
  ETF_TRACER_ETFAST,
  ETF_TRACER_ETDUMPGEN,
  ETF_TRACER_NONE
} etf_tracer_kind;

typedef struct etf_run_job {
  const char *path;
  etf_workload work;
  etf_recording recording;
  const char *tensors_path;
  etf_optional_count runs;
  double seconds; // 0 for no limit.
  bool has_default_time;
  int tracer;
  bool compares, measures_peaks;
} etf_run_job;

// Fills in the defaults that depend on other flags, and dies if flags contradict each other.
void etf_run_job_settle(etf_run_job *job, const etf_arguments *arguments);

ETF_END_DECLS

#endif
