// Two recordings and their diff, for `diff` and `html`.
#ifndef ETF_CLI_COMPARISON_H
#define ETF_CLI_COMPARISON_H

#include "analyze/diff.h"
#include "cli/files.h"

typedef struct etf_comparison {
  etf_source sources[2];
  etf_report reports[2];
  etf_diff diff;
} etf_comparison;

// Compares the two operands.
void etf_comparison_open(etf_comparison *comparison, const etf_arguments *arguments);
void etf_comparison_close(etf_comparison *comparison);

#endif
