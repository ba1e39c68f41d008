// What a report is asked for.
#ifndef ETF_REPORT_OPTIONS_H
#define ETF_REPORT_OPTIONS_H

#include "runs/runs.h"

typedef enum etf_grouping {
  ETF_BY_OPERATOR,
  ETF_BY_INSTRUCTION,
  ETF_BY_RUN,
  ETF_BY_MODULE,
  ETF_BY_SOURCE,
  ETF_BY_TYPE
} etf_grouping;
#define ETF_GROUPING_NAMES "op|instruction|run|module|source|type"

// These need an ETRecord.
static inline bool etf_is_by_layer(etf_grouping by) {
  return by >= ETF_BY_MODULE;
}

typedef enum etf_order {
  ETF_SORT_DEFAULT,
  ETF_SORT_TIME,
  ETF_SORT_CALLS,
  ETF_SORT_MEAN,
  ETF_SORT_NAME,
  ETF_SORT_POSITION
} etf_order;

// From ETF_SORT_TIME on.
#define ETF_ORDER_NAMES "time|calls|mean|name|order"

// What a row keeps for its percentiles: its time in each call or in each run.
typedef enum etf_sampling {
  ETF_SAMPLES_PER_CALL,
  ETF_SAMPLES_PER_RUN,
  ETF_SAMPLES_BY_RECORDING, // In each run, and as `timings` too.
  ETF_FOREIGN_SAMPLES       // In each call, but only for events in a delegate's own clock.
} etf_sampling;

typedef struct etf_report_options {
  etf_selection selection;
  etf_grouping by;
  etf_order order;
  uint64_t top;    // Rows a label; 0 for all.
  bool shares_top; // Rows within delegates count towards the top. It needs the order by time.
  etf_sampling samples;
  uint64_t depth;                         // Of modules; 0 for all.
  bool folds;                             // Modules whose paths differ only in numbers are one.
  bool explains;                          // Adds the work done, which findings need.
  bool shows_work;                        // In a table.
  double peak_gflop_per_s, peak_gb_per_s; // Of the device; 0 if not given.
  const char *refusal;                    // Why an ETRecord was left out, if one was.
} etf_report_options;

#endif
