// Two recordings and their diff, for `diff` and `html`.
#ifndef ETF_CLI_COMPARISON_H
#define ETF_CLI_COMPARISON_H

#include "cli/source.h"
#include "diff/comparison.h"

// --pte, --etrecord and --method, for an etf_source_flags.
extern const etf_option etf_pair_options[];

// Of files that are given once for both sides, or once for each.
etf_source_flags etf_flags_of_side(const etf_source_flags *both, size_t side);

static inline etf_side etf_side_of(const etf_source *source) {
  return (etf_side){source->trace, source->selection, source->title};
}

typedef struct etf_comparison {
  etf_source sources[2];
  etf_report reports[2];
  etf_diff diff;
} etf_comparison;

// Opens the sources. Each path is a recording.
void etf_comparison_open(etf_comparison *comparison, const etf_source_flags *flags,
                         const etf_paths sides[2]);

// For sources that are open. It replaces the reports and the diff.
void etf_comparison_build(etf_comparison *comparison, const etf_report_options *options,
                          etf_evidence evidence);
void etf_comparison_close(etf_comparison *comparison);

#endif
