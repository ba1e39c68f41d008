// A command's output. Any failure here ends the command with a message.
#ifndef ETF_CLI_OUTPUT_H
#define ETF_CLI_OUTPUT_H

#include "cli/command_line.h"
#include "render/table.h"

// For a struct of flags with `const char *output`; and with `int format`, an etf_format.
#define ETF_OUTPUT_OPTION(flags)                                                                   \
  {"--output", "FILE", "write to FILE, which appears whole or not at all", &etf_output_file_type,  \
   offsetof(flags, output)}
#define ETF_FORMAT_OPTION(flags)                                                                   \
  {"--format", "FORMAT", "table (default), csv or json", ETF_CHOICE_TYPE("table|csv|json"),        \
   offsetof(flags, format)}

// The one output: the --output file, or standard output. A closed pipe ends the command quietly.
etf_printer *etf_output_open(const etf_arguments *arguments, const char *path);
etf_printer *etf_output_open_path(const char *path);
void etf_output_close(void);

// For a command that works long before it writes. A null path passes.
void etf_output_check_writable(const char *path);
void etf_output_check_not_input(const etf_arguments *arguments, const char *path);

// The open output as a stream.
etf_stream etf_output_stream(void);

#endif
