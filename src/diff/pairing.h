// Which group of one report is which of another.
#ifndef ETF_DIFF_PAIRING_H
#define ETF_DIFF_PAIRING_H

#include "report/report.h"

// Either is null for a group that has no partner.
typedef struct etf_group_pair {
  etf_summary *sides[2];
} etf_group_pair;

typedef ETF_ARRAY(etf_group_pair) etf_group_pairs;

// In the first report's order, and then the second's. False when memory runs out.
bool etf_pair_groups(etf_report *const reports[2], etf_group_pairs *pairs);

#endif
