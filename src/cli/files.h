// A command's input and output. Any failure here ends the command with a message.
#ifndef ETF_CLI_FILES_H
#define ETF_CLI_FILES_H

#include "cli/command_line.h"
#include "render/table.h"
#include "runs/runs.h"

// --runs, --skip, --block and --tick-hz; and --pte and --method.
extern const etf_option etf_selection_options[], etf_model_options[];

#define ETF_OUTPUT_OPTION                                                                          \
  {"--output", "FILE", "write to FILE, which appears whole or not at all", NULL}
#define ETF_FORMAT_OPTION {"--format", "FORMAT", "table (default), csv or json", NULL}

etf_format etf_format_argument(const etf_arguments *arguments);

// A trace, with the selection and the model that the arguments ask for. It must not be moved.
typedef struct etf_source {
  etf_trace *trace; // Null without paths.
  etf_selection selection;
  etf_program program;
  ETF_ARRAY(etf_range) ranges;
  char title[300];
} etf_source;

void etf_source_open(etf_source *source, const etf_arguments *arguments, const char *const *paths,
                     size_t count);
void etf_source_use_model(etf_source *source, const char *path);
void etf_source_close(etf_source *source);

// The one output: the --output file, or standard output. A closed pipe ends the command quietly.
etf_printer *etf_output_open(const etf_arguments *arguments);
etf_printer *etf_output_open_path(const char *path);
void etf_output_close(void);

// For a command that works long before it writes. A null path passes.
void etf_output_check_writable(const char *path);
void etf_output_check_not_input(const etf_arguments *arguments, const char *path);

// The open output as a stream.
etf_stream etf_output_stream(void);

#endif
