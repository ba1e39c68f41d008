// The steps that diff.c takes, in their order.
#ifndef ETF_DIFF_STEPS_H
#define ETF_DIFF_STEPS_H

#include "diff/diff.h"
#include "report/report.h"

// Either is null for a group that has no partner.
typedef struct etf_group_pair {
  etf_summary *sides[2];
} etf_group_pair;

typedef ETF_ARRAY(etf_group_pair) etf_group_pairs;

// In the first report's order, and then the second's. False when memory runs out.
bool etf_pair_groups(etf_report *const reports[2], etf_group_pairs *pairs);

// A language model's time to the first token, and its mean time for each further one. It marks the
// labels that they stand for.
bool etf_diff_phases(etf_diff *diff, etf_report *const sides[2], uint32_t *const pair_of_group[2]);

bool etf_diff_sizes(etf_diff *diff, etf_report *const sides[2]);
bool etf_diff_outputs(etf_diff *diff, etf_report *const sides[2], const etf_group_pairs *pairs);

// `pair_of_group` gives each side's groups their places among the diff's labels. False when memory
// runs out.
bool etf_diff_rows(etf_diff *diff, etf_report *const sides[2], uint32_t *const pair_of_group[2]);

// Once the diff has its latencies. False when memory runs out.
bool etf_diff_add_notes(etf_diff *diff, etf_report *const sides[2]);

#endif
