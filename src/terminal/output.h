// A command's output. Any failure here ends the command with a message.
#ifndef ETF_TERMINAL_OUTPUT_H
#define ETF_TERMINAL_OUTPUT_H

#include "base/notes.h"
#include "events/rewrite.h"
#include "render/table.h"
#include "terminal/command_line.h"

// For a struct of flags with `const char *output`; and with `int format`, an etf_format.
#define ETF_OUTPUT_OPTION(flags)                                                                   \
  {"--output", "FILE", "write to FILE, which appears whole or not at all", &etf_output_file_type,  \
   offsetof(flags, output)}
#define ETF_FORMAT_OPTION(flags)                                                                   \
  {"--format", "FORMAT", "table (default), csv or json", ETF_CHOICE_TYPE("table|csv|json"),        \
   offsetof(flags, format)}
#define ETF_FORMAT_OPTION_WITH_MARKDOWN(flags, heading)                                            \
  {"--format",                                                                                     \
   "FORMAT",                                                                                       \
   "table (default), csv, json or markdown",                                                       \
   ETF_CHOICE_TYPE("table|csv|json|markdown"),                                                     \
   offsetof(flags, format),                                                                        \
   .topic = (heading)}

// The one output: a file, or standard output for null or "-". A closed pipe ends the command
// quietly.
etf_printer *etf_output_open(const char *path);
void etf_output_close(void);

// For an output that has no place for notes, such as CSV.
void etf_warn_of(const etf_notes *notes);

// Whether the path leads to standard output.
bool etf_is_standard_output(const char *path);

// A second file, which a child writes through the path that this returns. It too appears whole or
// not at all.
const char *etf_side_output_open(const char *path);
void etf_side_output_keep(void);

// Writes the trace as one dump, through the one output. A failure does not end the command.
etf_status etf_output_trace(const char *path, const etf_trace *trace, etf_rewrite *rewrite,
                            etf_error *error);

#endif
