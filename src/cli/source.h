// A command's input. Any failure here ends the command with a message.
#ifndef ETF_CLI_SOURCE_H
#define ETF_CLI_SOURCE_H

#include "runs/runs.h"
#include "terminal/command_line.h"

// What a command reads, and where and how it writes.
typedef struct etf_source_flags {
  etf_selection selection;
  etf_paths models, etrecords;
  const char *output;
  int format;
} etf_source_flags;

// They fill in an etf_source_flags: --only-runs and --block; those with --skip and --tick-hz; and
// --pte, --etrecord and --method.
extern const etf_option etf_run_choice_options[], etf_selection_options[], etf_model_options[];

#define ETF_METHOD_OPTION(flags, field)                                                            \
  {"--method", "NAME", "only this method's runs; it also names the method if the dump does not",   \
   &etf_text_type, offsetof(flags, field)}

#define ETF_ETRECORD_OPTION(help)                                                                  \
  {"--etrecord", "FILE", help, &etf_input_files_type, offsetof(etf_source_flags, etrecords)}

#define ETF_MODULE_TREE_OPTIONS(flags, heading)                                                    \
  {"--depth",                                                                                      \
   "N",                                                                                            \
   "with --by module, only N levels",                                                              \
   &etf_count_type,                                                                                \
   offsetof(flags, options.depth),                                                                 \
   .topic = (heading)},                                                                            \
  {                                                                                                \
    "--fold", NULL, "with --by module, merge repeated blocks, as in layers.*.attention",           \
        &etf_switch_type, offsetof(flags, options.folds), .topic = (heading)                       \
  }

extern const etf_option_type etf_peak_type; // double

// `field` is an etf_report_options.
#define ETF_PEAK_OPTIONS(flags, field)                                                             \
  {"--peak-gflops",                                                                                \
   "N",                                                                                            \
   "the device's peak, in GFLOP/s of the model's arithmetic",                                      \
   &etf_peak_type,                                                                                 \
   offsetof(flags, field) + offsetof(etf_report_options, peak_gflop_per_s),                        \
   .topic = ETF_TOPIC_WORK},                                                                       \
  {                                                                                                \
    "--peak-bandwidth", "N", "the device's memory bandwidth, in GB/s", &etf_peak_type,             \
        offsetof(flags, field) + offsetof(etf_report_options, peak_gb_per_s),                      \
        .topic = ETF_TOPIC_WORK                                                                    \
  }

// A trace, with the selection and the model that the flags ask for. It must not be moved.
typedef struct etf_source {
  etf_trace *trace; // Null without paths.
  etf_selection selection;
  etf_model_set files;
  etf_printer etrecord_tables[ETF_MAX_MODEL_FILES];
  char title[300];
  bool is_just_measured;
} etf_source;

void etf_source_open(etf_source *source, const etf_source_flags *flags, const char *const *paths,
                     size_t count);
// For a command whose operands are a model and then any dumps.
void etf_source_open_model(etf_source *source, etf_source_flags flags,
                           const etf_arguments *arguments);
// The first in two steps, for a caller that needs the trace to choose the models.
void etf_source_open_trace(etf_source *source, const etf_selection *selection,
                           const char *const *paths, size_t count);
void etf_source_add_models(etf_source *source, etf_paths models, etf_paths etrecords);

// For a command whose result has no notes: says where the files and flags may not suit the trace.
void etf_source_warn(const etf_source *source);

void etf_source_close(etf_source *source);

// The file's name without its folder.
const char *etf_file_title(const char *path);

#endif
