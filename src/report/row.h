// A row of a report's table, and the sums that it is made from.
#ifndef ETF_REPORT_ROW_H
#define ETF_REPORT_ROW_H

#include "report/summary.h"
#include "report/work.h"
#include "runs/foreign.h"

typedef enum etf_row_kind {
  ETF_ROW_KERNEL,
  ETF_ROW_OPERATOR, // An OPERATOR_CALL with no kernel span.
  ETF_ROW_DELEGATE,
  ETF_ROW_SPAN,  // Of another runtime.
  ETF_ROW_INNER, // Within a delegate or kernel.
  ETF_ROW_UNATTRIBUTED,
  ETF_ROW_FOREIGN,
  ETF_ROW_MODULE,
  ETF_ROW_SOURCE,
  ETF_ROW_TYPE
} etf_row_kind;

// Of a foreign row, in its own unit.
typedef struct etf_row_amounts {
  double total, per_run;
  etf_distribution call;
} etf_row_amounts;

// Its median time a run in decoding's first and last quarter, by position.
typedef struct etf_row_growth {
  double early_us, late_us;
  bool is_clear; // It grew by more than the other rows did.
} etf_row_growth;

typedef struct etf_row_work {
  double flops, bytes; // A call; of a layer, a run.
  double flops_per_run, bytes_per_run;
  double gflop_per_s, gb_per_s, flops_per_byte, peak_percent;
  const char *bound, *peak_source;
} etf_row_work;

typedef struct etf_row {
  etf_group group;
  etf_row_kind kind;
  const char *kind_name;
  uint32_t label_index, parent, number; // The last two count rows in the order of their making.
  uint32_t rank;                        // With a top: its place among the rows that compete for it.
  bool has_children;
  etf_text name, title, parent_title, backend, shapes;
  etf_layer layer; // What all its calls share.
  int64_t chain, instruction, depth, calls;
  double calls_per_run, total_us, self_us;
  etf_distribution call_us;
  double per_run_us, self_per_run_us, share_percent; // In a typical run.
  double stall_us, speedup; // The first is what the stalled runs spent in it beyond that.
  etf_foreign_event foreign;
  etf_row_amounts amounts;
  etf_row_growth growth;
  etf_row_work work;
} etf_row;
typedef ETF_ARRAY(etf_row) etf_rows;

typedef struct etf_time_sums {
  double all, stalled, untypical;
} etf_time_sums;

// What the walk through the runs adds up for a row: microseconds, or a foreign row's own unit.
typedef struct etf_row_sums {
  etf_time_sums total, self;
  int64_t calls;       // Of modules, the runs that reached them.
  double module_calls; // In a run, of the modules that the row stands for; or 0.
  etf_samples samples, at_position[2];
  etf_timings timings;
  etf_work work;
  int64_t last_run, last_revisited_run;
} etf_row_sums;

#endif
