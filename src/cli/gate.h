// The end of either form of `etfast diff`: its output, and the verdict of --fail-above.
#ifndef ETF_CLI_GATE_H
#define ETF_CLI_GATE_H

#include "cli/comparison.h"

typedef struct etf_gate_flags {
  const char *output;
  int format, by;
  double limit_percent; // NaN for none.
  etf_report_options options;
} etf_gate_flags;

extern const etf_option etf_gate_options[];

etf_report_options etf_gate_report_options(const etf_gate_flags *flags);

// Prints the diff, and gives the exit status.
int etf_gate_judge(const etf_gate_flags *flags, const etf_comparison *comparison);

#endif
