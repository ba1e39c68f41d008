// The end of either form of `etfast diff`: its output, and the verdict of its gate.
#ifndef ETF_CLI_GATE_H
#define ETF_CLI_GATE_H

#include "cli/comparison.h"
#include "cli/screen.h"
#include "diff/gate.h"

typedef struct etf_gate_flags {
  const char *output;
  int format, by;
  etf_limits limits;
  etf_report_options options;
  bool is_verbose;
} etf_gate_flags;

#define ETF_NO_LIMITS {NAN, NAN, NAN}

extern const etf_option etf_gate_options[];

etf_report_options etf_gate_report_options(const etf_gate_flags *flags);

// Prints the diff, and gives the exit status.
int etf_gate_judge(const etf_gate_flags *flags, etf_diff *diff, etf_next_command *next);

#endif
