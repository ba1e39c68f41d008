// The report: latency, the split of time, and operators, with nothing counted twice.
// Durations are in microseconds. A number that does not apply is NaN, and an integer ETF_ABSENT.
#ifndef ETF_REPORT_REPORT_H
#define ETF_REPORT_REPORT_H

#include "model/describe.h"
#include "report/work.h"
#include "runs/foreign.h"
#include "runs/xnnpack.h"
#include "stats/clusters.h"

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

// They stay in the order of their runs.
typedef struct etf_timing {
  double us;
  uint32_t recording;
} etf_timing;

typedef ETF_ARRAY(etf_timing) etf_timings;

typedef struct etf_report_options {
  etf_selection selection;
  etf_grouping by;
  etf_order order;
  uint64_t top;     // Rows a label; 0 for all.
  bool fits_screen; // The top shrinks by the lines that findings take.
  etf_sampling samples;
  uint64_t depth;                         // Of modules; 0 for all.
  bool folds;                             // Modules whose paths differ only in numbers are one.
  bool explains;                          // Adds the work done, and findings.
  bool shows_work;                        // In a table.
  double peak_gflop_per_s, peak_gb_per_s; // Of the device; 0 if not given.
} etf_report_options;

// What a group's runs have in common. Rows and runs repeat it.
typedef struct etf_group {
  int64_t number; // Its place among the report's labels.
  etf_text label, method, shapes, model;
} etf_group;

typedef enum etf_stall_cause {
  ETF_CAUSE_DISK,
  ETF_CAUSE_FAULTS,
  ETF_CAUSE_PREEMPTED,
  ETF_CAUSE_WAITED,
  ETF_CAUSE_UNSEEN,
  ETF_CAUSE_COUNT
} etf_stall_cause;

// Where a run's time goes.
typedef struct etf_split {
  double kernels_us, delegates_us, framework_us;
} etf_split;

// Of a group of runs, or of the whole trace.
typedef struct etf_summary {
  etf_group group;
  const etf_model *files; // Of its model; null only if it is unplaced.
  uint64_t model_id;      // 0 if it is not known, or does not count.
  uint32_t model_number;  // As in etf_identity.
  etf_text title, candidates;
  int64_t method_number, pooled_shapes;
  uint32_t fingerprint;
  bool is_unplaced;       // Its runs have no detail, and nothing tells which method they are of.
  uint64_t operator_bits; // A bit for the name of each of its rows.
  bool is_recorded, shares_its_name; // The second: with a method of another model.
  bool latency_includes_tracer;
  bool is_untraced, is_after_warm_up, may_branch, has_delegates;
  int64_t stalled_runs, stalled_detailed_runs, typical_runs;
  int64_t runs_with_tensors;      // Whose times include copying their operators' outputs.
  double usage[ETF_USAGE_COUNTS]; // The mean of the runs that did not stall.
  int64_t counted_runs, stalls_by_cause[ETF_CAUSE_COUNT];
  int64_t threads;             // If its label says so.
  double round_spread_percent; // How far the latencies of its rounds lie apart; NaN with one.
  double speedup;              // Against the same work on the first count of threads.
  double typical_us;
  etf_xnnpack_cost xnnpack; // In a typical run; NaN without XNNPACK's events.
  double unplaced_us; // Of those events, in ones whose node is not known; NaN without the model.
  double latency_estimate_us; // Without its bookkeeping.
  double peak_gflop_per_s, peak_gb_per_s;
  etf_clusters clusters;
  int64_t runs, detailed_runs, latency_runs, hidden_rows, hidden_foreign_rows;
  double first_run_us, load_us;
  etf_distribution latency_us;
  double kernels_percent, delegates_percent, framework_tax_percent;
  bool split_includes_tracer; // Its cost is not known, so the percentages are as recorded.
  double traced_framework_us; // In a typical run, as recorded.
  // Only with runs of both kinds.
  double tracer_ns_per_span, tracer_percent;
  bool tracer_cost_is_clear; // It stands out from the noise.
  double tax_low_percent, tax_high_percent;
  etf_samples latencies;
  etf_samples detailed_latencies; // Empty if those are the `latencies`.
} etf_summary;

static inline bool etf_is_same_work(const etf_summary *summary) {
  return summary->group.shapes.data && !summary->may_branch;
}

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

typedef struct etf_row {
  etf_group group;
  etf_text name, title, parent_title, backend, shapes;
  etf_layer layer; // What all its calls share.
  const char *kind_name;
  int64_t chain, instruction, calls, depth;
  double calls_per_run, total_us, self_us, per_run_us, share_percent, foreign_ticks;
  double stall_us; // What the stalled runs spent in it beyond that.
  double stalled_us, stalled_self_us, untypical_us, untypical_self_us;
  etf_distribution call_us;
  // Of a foreign row. Until it is finished, the fields in microseconds hold its own unit.
  etf_foreign_event foreign;
  double amount_per_run;
  etf_distribution call_amount;
  etf_samples samples;
  etf_timings timings;
  // In decoding's first and last quarter, by position: its time in each run, and the medians.
  etf_samples at_position[2];
  double early_us, late_us;
  double speedup;
  etf_work work;
  double flops, bytes; // A call; of a layer, a run.
  double gflop_per_s, gb_per_s, flops_per_byte, peak_percent;
  const char *bound, *peak_source;
  bool grows; // By more than the other rows did.
  int64_t last_revisited_run;
  etf_row_kind kind;
  uint32_t label_index, parent, number;
  int64_t last_run;
  double module_calls; // In a run, of the modules that it stands for; or 0.
  bool has_children;
} etf_row;

// A run's spans, by where their cost lies. Those that are none of these are the framework's.
typedef struct etf_span_counts {
  uint32_t kernels, delegates; // The outermost of each, whose cost lies partly inside them.
  uint32_t inner;              // Within those.
  uint32_t delegate_events;    // A delegate has timed them itself.
} etf_span_counts;

typedef struct etf_run_row {
  etf_group group;
  etf_text thread;
  size_t block;
  etf_xnnpack_cost xnnpack;
  int64_t run, spans;
  double latency_us, kernels_us, delegates_us, framework_us, unplaced_us;
  etf_span_counts work_spans;
  float empty_span_us, inside_empty_span_us; // As the recorder measured them; or 0.
  uint32_t label_index, recording;
  int64_t usage[ETF_USAGE_COUNTS];
  const char *stall_cause;
  etf_tokens_tag tokens;
  int64_t position;
  int quarter; // Of a step of decoding: 0 for the first, 1 for the last, or else -1.
  bool has_detail, has_values, has_inner_values, is_recorded;
  bool is_stalled, is_untypical; // A cold first run is untypical, and has not stalled.
} etf_run_row;

typedef struct etf_allocator_row {
  etf_text name;
  int64_t count;
  uint64_t total_bytes;
} etf_allocator_row;

typedef struct etf_load_row {
  etf_text name;
  double self_us;
} etf_load_row;

// One whole generation that `etfast run` or `etfast diff` made.
typedef struct etf_generation {
  uint32_t group; // Of its last run.
  uint32_t recording, prompt_tokens, steps;
  double first_token_us, step_us; // The second is a mean.
  bool has_detail;                // In any of its runs.
} etf_generation;

// A language model's generations: each is a prompt's runs, and then a run for each further token.
typedef struct etf_llm {
  etf_group group; // Of its decoding.
  etf_text title;
  int64_t generations;
  double prompt_tokens, decode_steps; // Medians over those.
  double first_token_us, prefill_tokens_per_s, decode_tokens_per_s;
  bool prefill_is_traced, decode_is_traced; // The figures hold what a tracer cost.
  double early_position, late_position, early_us, late_us;
  bool growth_is_judged;
} etf_llm;

enum { ETF_MAX_THREAD_COUNTS = 8 };

// A group's latency, or one of its rows, on each count of threads.
typedef struct etf_scaling_row {
  etf_text title;
  uint32_t group; // On the first count.
  int64_t instruction;
  double spread_percent; // Of a latency: the widest among its counts' rounds.
  bool is_coarse;        // On the first count, too short for a delegate's whole microseconds.
  double us[ETF_MAX_THREAD_COUNTS], speedup[ETF_MAX_THREAD_COUNTS];
  int64_t threads[ETF_MAX_THREAD_COUNTS]; // Only of a latency, which stands before its rows.
} etf_scaling_row;

// What makes a group's runs slow, or their figures doubtful.
typedef struct etf_finding {
  etf_group group;
  const char *rule, *evidence, *advice; // Our own words, with code between backticks.
  double gain_us, gain_percent;         // At most.
  etf_text title;                       // Of the slowest operator that it is about, if any.
  int64_t instruction;
  etf_layer layer;
  size_t number;
} etf_finding;

enum { ETF_SHOWN_FINDINGS = 3 };

typedef ETF_ARRAY(etf_row) etf_rows;

// Its text points into the trace and the model.
typedef struct etf_report {
  etf_report_options options;
  const etf_trace *trace;
  etf_summary summary;
  ETF_ARRAY(etf_summary) labels; // The groups.
  etf_rows rows;                 // By label; each row's children follow it.
  etf_rows foreign_rows;
  ETF_ARRAY(etf_run_row) runs;
  ETF_ARRAY(etf_llm) llms;
  ETF_ARRAY(etf_generation) generations;
  ETF_ARRAY(etf_scaling_row) scaling;
  etf_rows growing_rows; // Copies without samples, by group, and whatever the top is.
  etf_sites sites;
  ETF_ARRAY(etf_finding) findings; // The largest gain first.
  const etf_finding *shown[ETF_SHOWN_FINDINGS];
  size_t shown_count;
  ETF_ARRAY(etf_allocator_row) allocators;
  ETF_ARRAY(etf_load_row) load_rows; // The slowest first.
  int64_t loads;
  double load_us; // Of them all.
  double tick_hz;
  bool rate_is_guessed; // The clock is known not to be a host's, and its rate is not known.
  bool has_layers;      // Some span has one.
  int64_t unfinished_runs, backwards_spans;
  etf_describer describer;
} etf_report;

extern const etf_columns etf_summary_columns, etf_row_columns, etf_run_columns, etf_cluster_columns,
    etf_allocator_columns, etf_load_columns, etf_llm_columns, etf_finding_columns;
extern const etf_shown etf_runs_shown[], etf_rows_by_operator[], etf_rows_by_instruction[],
    etf_rows_by_module[], etf_rows_by_source[], etf_rows_by_type[], etf_foreign_rows[],
    etf_foreign_totals[], etf_rows_on_page[], etf_instructions_on_page[], etf_modules_on_page[],
    etf_sources_on_page[], etf_foreign_rows_on_page[], etf_growing_rows[], etf_work_by_operator[],
    etf_work_by_instruction[], etf_work_by_layer[];

// The group's rows, which start at `*next`.
etf_table etf_take_group_rows(const etf_rows *all, size_t group, size_t *next);

// As a table words them: a row's name, and an amount in a delegate's own unit.
void etf_compose_title(etf_printer *out, const etf_row *row);
void etf_compose_amount(etf_printer *out, double amount, const etf_foreign_event *of);

// Whether the options go together, and with the selection's models.
etf_status etf_report_check_options(const etf_report_options *options, etf_error *error);

// Free the report whatever this returns.
etf_status etf_report_build(etf_report *report, const etf_trace *trace,
                            const etf_report_options *options, etf_error *error);
void etf_report_free(etf_report *report);

// The steps of etf_report_build.
void etf_rows_free(etf_rows *rows);
etf_status etf_report_collect(etf_report *report, etf_error *error);
bool etf_report_summarise(etf_report *report);
void etf_report_add_up_groups(etf_report *report);
void etf_report_explain_stalls(etf_report *report);
bool etf_report_finish_rows(etf_report *report);
bool etf_report_find_scaling(etf_report *report);
bool etf_report_rate_rows(etf_report *report);
bool etf_report_add_findings(etf_report *report);
bool etf_report_arrange_rows(etf_report *report);

#endif
