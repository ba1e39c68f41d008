// What is known of a group of runs as a whole.
#ifndef ETF_REPORT_SUMMARY_H
#define ETF_REPORT_SUMMARY_H

#include "format/tags.h"
#include "runs/xnnpack.h"
#include "stats/clusters.h"

// What a group's runs have in common. Rows and runs repeat it.
typedef struct etf_group {
  int64_t number; // Its place among the report's labels.
  etf_text label, method, shapes, model;
} etf_group;

// Which work its runs did.
typedef struct etf_group_identity {
  const etf_model *files;             // Of its model; null only if it is unplaced.
  uint64_t model_id;                  // 0 if it is not known, or does not count.
  uint32_t model_number, fingerprint; // These and the next four are as in etf_identity.
  etf_text candidates, shape_words;
  int64_t method_number, pooled_shapes;
  uint64_t operator_bits; // A bit for the name of each of its rows.
  bool is_unplaced;       // Its runs have no detail, and nothing tells which method they are of.
  bool is_recorded, shares_its_name; // The second: with a method of another model.
  bool is_after_warm_up, may_branch, has_delegates, has_qnn;
} etf_group_identity;

// From the runs without detail, if there are any.
typedef struct etf_latency {
  int64_t runs;
  etf_distribution us;
  double first_run_us, estimate_us; // The second is without XNNPACK's bookkeeping.
  bool includes_tracer, is_untraced;
  etf_clusters clusters;
  etf_samples samples, detailed_samples; // The second is empty if those are the first.
} etf_latency;

// The mean of the runs with detail that were neither cold nor stalled.
typedef struct etf_typical_run {
  int64_t runs;
  double us, traced_framework_us; // As recorded.
  double kernels_percent, delegates_percent, framework_percent;
  bool includes_tracer;     // Its cost is not known, so the percentages are as recorded.
  etf_xnnpack_cost xnnpack; // NaN without XNNPACK's events.
  double unplaced_us; // Of those events, in ones whose node is not known; NaN without the model.
} etf_typical_run;

// It takes runs of both kinds.
typedef struct etf_tracer_cost {
  double ns_per_span, percent, tax_low_percent, tax_high_percent;
  bool is_clear; // It stands out from the noise.
} etf_tracer_cost;

typedef enum etf_stall_cause {
  ETF_CAUSE_DISK,
  ETF_CAUSE_FAULTS,
  ETF_CAUSE_PREEMPTED,
  ETF_CAUSE_WAITED,
  ETF_CAUSE_UNSEEN,
  ETF_CAUSE_COUNT
} etf_stall_cause;

typedef struct etf_stalls {
  int64_t runs, detailed_runs, by_cause[ETF_CAUSE_COUNT];
  int64_t counted_runs;               // Those that did not stall, and have the system's counts.
  int64_t timed_runs, preempted_runs; // Those whose CPU time is known, and fell far short.
  double cpu_us, wall_us;             // Of the second.
  double usual[ETF_USAGE_COUNTS];     // Their means.
} etf_stalls;

typedef struct etf_group_scaling {
  int64_t threads;
  double round_spread_percent; // How far the latencies of its rounds lie apart; NaN with one.
  double speedup;              // Against the same work on the first count of threads.
} etf_group_scaling;

// The row for what the outermost module does itself.
#define ETF_OWN_CODE "(the model's own code)"

// The module with the most time of its own.
typedef struct etf_slowest_layer {
  etf_text name; // Absent if it is not known.
  etf_layer layer;
  double total_us, us, percent; // In all typical runs, and in one.
} etf_slowest_layer;

// The operator with the most time, inside delegates too. Only a report by operator has it.
typedef struct etf_slowest_operator {
  etf_text name;
  double us, percent;
} etf_slowest_operator;

typedef struct etf_summary {
  etf_group group;
  etf_text title;
  etf_group_identity identity;
  int64_t runs, detailed_runs, hidden_rows, hidden_foreign_rows;
  int64_t spans, empty_spans; // Of kernels and delegates. The second took no tick of the clock.
  int64_t runs_with_tensors;  // Whose times include copying their operators' outputs.
  double load_us, peak_gflop_per_s, peak_gb_per_s;
  etf_latency latency;
  etf_typical_run typical;
  etf_tracer_cost tracer;
  etf_slowest_layer slowest;
  double hidden_layers_us; // In blocks that hide their layers, in all typical runs.
  etf_slowest_operator slowest_operator;
  etf_stalls stalls;
  etf_outputs_tag output_faults;
  etf_group_scaling scaling;
} etf_summary;

// Then the median is spoilt too.
static inline bool etf_was_preempted(const etf_stalls *stalls) {
  return stalls->preempted_runs && 2 * stalls->preempted_runs >= stalls->timed_runs;
}

static inline bool etf_is_same_work(const etf_summary *summary) {
  return summary->group.shapes.data && !summary->identity.may_branch;
}

#endif
