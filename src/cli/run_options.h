// What `etfast run` takes, for its help and for etfast-run, which does the work.
#ifndef ETF_CLI_RUN_OPTIONS_H
#define ETF_CLI_RUN_OPTIONS_H

#include "cli/command_line.h"

ETF_BEGIN_DECLS

extern const etf_command etf_run_description;

// The runner's end of the C code: its --output file, and its report on a dump or on a drain's
// files.
void etf_run_save(const char *path, const void *dump, size_t size_bytes);
void etf_run_report(const char *model_path, const char *method, const void *dump, size_t size_bytes,
                    const char *drain_path);

// Dies unless the outputs can be written, and overwrite no input.
void etf_run_check_files(const etf_arguments *arguments);

// Dies unless the file is a whole model that has this method.
void etf_run_check_model(const char *model_path, const char *method);

// One line with the percentiles of wall-clock latencies, and their median against `baseline_us`
// unless that is 0. Returns the median.
double etf_run_print_latency(const char *heading, double *latencies_us, size_t count,
                             double baseline_us);

ETF_END_DECLS

#endif
