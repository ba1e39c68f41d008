// Two recordings and their diff, for `diff` and `html`.
#ifndef ETF_CLI_COMPARISON_H
#define ETF_CLI_COMPARISON_H

#include "analyze/diff.h"
#include "cli/source.h"

typedef struct etf_comparison {
  etf_source sources[2];
  etf_report reports[2];
  etf_diff diff;
} etf_comparison;

void etf_comparison_open(etf_comparison *comparison, const etf_source_flags *flags,
                         const char *const paths[2]);
void etf_comparison_close(etf_comparison *comparison);

#endif
