// Sorts runs into groups that did the same work: by label, method and input shapes.
#ifndef ETF_REPORT_GROUPS_H
#define ETF_REPORT_GROUPS_H

#include "report/report.h"

// The most that a run's spans can have cost. A span's two clock readings leave as much outside the
// operator as in it, and none takes 20,000 ticks.
static inline double etf_most_tracer_us(double framework_us, double spans, double tick_hz) {
  return fmin(2 * framework_us, spans * 20000 * 1e6 / tick_hz);
}

// A zeroed one is empty.
typedef struct etf_grouper {
  etf_dictionary texts, keys;
  ETF_ARRAY(bool) has_several_methods; // By group: its label has, and the dump does not name them.
} etf_grouper;

// The current run's group, which is added to the report if it is new; ETF_NONE without memory.
uint32_t etf_group_of(etf_grouper *grouper, etf_report *report, const etf_runs *runs);

// After the last run: moves runs without detail out of a group that they may not belong to, names
// the groups, and marks the runs that stalled. False when memory runs out.
bool etf_groups_settle(etf_grouper *grouper, etf_report *report, const etf_runs *runs);

void etf_grouper_free(etf_grouper *grouper);

#endif
