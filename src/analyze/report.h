// The report: latency, the split of time, and operators, with nothing counted twice.
// Durations are in microseconds. A number that does not apply is NaN, and an integer ETF_ABSENT.
#ifndef ETF_ANALYZE_REPORT_H
#define ETF_ANALYZE_REPORT_H

#include "analyze/statistics.h"
#include "model/describe.h"
#include "runs/runs.h"

typedef enum etf_grouping { ETF_BY_OPERATOR, ETF_BY_INSTRUCTION, ETF_BY_RUN } etf_grouping;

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

// What a row keeps for its percentiles: its time in each call or in each run, or nothing.
typedef enum etf_sampling {
  ETF_SAMPLES_PER_CALL,
  ETF_SAMPLES_PER_RUN,
  ETF_NO_SAMPLES
} etf_sampling;

typedef struct etf_report_options {
  etf_selection selection;
  etf_grouping by;
  etf_order order;
  uint64_t top; // Rows a label; 0 for all.
  etf_sampling samples;
} etf_report_options;

typedef struct etf_summary {
  etf_text label;
  int64_t runs, detailed_runs, latency_runs, hidden_rows;
  double first_run_us, load_us;
  etf_distribution latency_us;
  double kernels_percent, delegates_percent, framework_tax_percent;
  // Only with runs of both kinds.
  double tracer_ns_per_span, tracer_percent;
  bool tracer_cost_is_clear; // It stands out from the noise.
  double tax_estimate_percent, tax_low_percent, tax_high_percent;
  etf_samples latencies;
} etf_summary;

typedef enum etf_row_kind {
  ETF_ROW_KERNEL,
  ETF_ROW_OPERATOR, // An OPERATOR_CALL with no kernel span.
  ETF_ROW_DELEGATE,
  ETF_ROW_SPAN,  // Of another runtime.
  ETF_ROW_INNER, // Within a delegate or kernel.
  ETF_ROW_UNATTRIBUTED,
  ETF_ROW_FOREIGN
} etf_row_kind;

typedef struct etf_row {
  etf_text label, name, title, parent_title, backend, shapes;
  const char *kind_name;
  int64_t chain, instruction, calls;
  double calls_per_run, total_us, self_us, per_run_us, share_percent, foreign_ticks;
  etf_distribution call_us;
  etf_samples samples;
  etf_row_kind kind;
  uint32_t label_index, parent, number;
  int64_t last_run;
  bool has_children;
} etf_row;

typedef struct etf_run_row {
  etf_text label, thread;
  int64_t run, spans;
  double latency_us, kernels_us, delegates_us, framework_us;
  uint32_t label_index, work_spans;
  bool has_detail;
} etf_run_row;

typedef struct etf_allocator_row {
  etf_text name;
  int64_t count;
  uint64_t total_bytes;
} etf_allocator_row;

typedef ETF_ARRAY(etf_row) etf_rows;

// Its text points into the trace and the model.
typedef struct etf_report {
  etf_report_options options;
  const etf_trace *trace;
  etf_summary summary;
  ETF_ARRAY(etf_summary) labels;
  etf_rows rows; // By label; each row's children follow it.
  etf_rows foreign_rows;
  ETF_ARRAY(etf_run_row) runs;
  ETF_ARRAY(etf_allocator_row) allocators;
  double tick_hz;
  bool rate_is_guessed; // The clock is known not to be a host's, and its rate is not known.
  int64_t unfinished_runs, backwards_spans;
  etf_describer describer;
} etf_report;

extern const etf_columns etf_summary_columns, etf_row_columns, etf_run_columns,
    etf_allocator_columns;
extern const etf_shown etf_rows_by_operator[], etf_rows_by_instruction[], etf_foreign_rows[],
    etf_rows_on_page[], etf_foreign_rows_on_page[];

// Free the report whatever this returns.
etf_status etf_report_build(etf_report *report, const etf_trace *trace,
                            const etf_report_options *options, etf_error *error);
void etf_report_free(etf_report *report);

// The steps of etf_report_build.
etf_status etf_report_collect(etf_report *report, etf_error *error);
etf_status etf_report_summarise(etf_report *report, etf_error *error);

#endif
