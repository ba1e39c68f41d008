// The commands, one a file.
#ifndef ETF_CLI_COMMANDS_H
#define ETF_CLI_COMMANDS_H

#include "cli/source.h"
#include "terminal/output.h"

extern const etf_command etf_run_command, etf_model_diff_command, etf_record_command,
    etf_report_command, etf_diff_command, etf_events_command, etf_check_command,
    etf_convert_command, etf_trace_command, etf_html_command, etf_tensors_command,
    etf_kernels_command, etf_memory_command, etf_accuracy_command, etf_clean_command;

#endif
