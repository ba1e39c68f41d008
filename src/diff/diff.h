// Two reports side by side. Operators are matched by name, so that inserting one moves no other.
#ifndef ETF_DIFF_DIFF_H
#define ETF_DIFF_DIFF_H

#include "report/report.h"

typedef struct etf_change {
  etf_group group; // Its number is its place among the diff's labels.
  etf_text group_title, name, title, parent_title;
  etf_text other_title;   // The first side's, if it differs.
  int64_t cluster;        // From 0, the fastest; absent for a whole group.
  bool is_of_detail;      // It compares the runs with detail.
  bool has_unjudged_runs; // Slow ones that may be other work, and that no median shows.
  double mean_percent;    // The change in the mean of all runs, which does show them.
  const char *phase;      // Of whole generations: "prefill" or "decode"; otherwise null.
  bool has_other_shapes;  // Than its partner.
  bool is_of_generations; // A group for which those are judged instead.
  const char *verdict;    // "slower", "faster", "unchanged", "added", "removed" or "unknown".
  bool significant;
  double before_us, after_us, change_us, change_percent; // Medians over the runs.
  double low_percent, high_percent; // Around the change, where recordings are the evidence.
  double most_percent;              // The largest rise that the evidence allows.
  int64_t recordings[2];            // How many of them have it.
  double before_calls, after_calls; // Calls a run; for a latency, runs.
  const etf_row *row;               // Of either side; null for a latency.
  etf_layer layer;
  etf_foreign_event foreign;
  int64_t instruction;                               // Only of a delegate's numbered events.
  double before_amount, after_amount, change_amount; // In its own unit.
} etf_change;

typedef ETF_ARRAY(etf_change) etf_changes;

// What counts as one observation.
typedef enum etf_evidence_unit {
  ETF_OF_RUNS,
  ETF_OF_RECORDINGS,
  ETF_OF_PROCESSES // Each made one recording for each side, with their runs in turn.
} etf_evidence_unit;

typedef enum etf_ending {
  ETF_NOT_MEASURED,
  ETF_CLEAR,
  ETF_OUT_OF_TIME,
  ETF_INTERRUPTED
} etf_ending;

typedef struct etf_evidence {
  etf_evidence_unit unit;
  double level; // Of the intervals of latency, for all groups together.
  // Where etfast did the measuring.
  etf_ending ending;
  double seconds;
  bool compares_all_methods;
} etf_evidence;

// Of the two models.
enum { ETF_PLANNED_SIZE, ETF_WEIGHTS_SIZE, ETF_FILE_SIZE, ETF_SIZE_KINDS };
typedef struct etf_size_change {
  const char *key, *title;
  int64_t before_bytes, after_bytes;
  double change_percent; // Infinite for a rise from nothing.
} etf_size_change;

// One output of the second model, against the first model's for the same inputs.
typedef struct etf_output_change {
  etf_group group;
  int64_t output, worst_channel, new_nans, new_infs, tops;
  double snr_db, worst_channel_snr_db, max_error, top_agreement_percent;
  bool is_comparable, is_identical, has_made_up_inputs;
} etf_output_change;

typedef struct etf_diff {
  etf_evidence evidence;
  etf_change latency; // Of the group or cluster that fared worst.
  etf_changes labels, clusters, phases;
  etf_changes gated; // Copies of those latencies that a gate goes by.
  etf_changes rows, foreign_rows;
  ETF_ARRAY(etf_output_change) outputs;
  etf_text
      with_new_nan; // The title of a group whose outputs have gained a NaN or an Inf; or absent.
  etf_size_change sizes[ETF_SIZE_KINDS];
  bool has_sizes;           // Each side has its one model.
  bool has_renamed_methods; // Each model has one that the other lacks.
  etf_notes notes;          // A note's group is its place among the labels.
  const char *outcome;      // Of the gate, if there is one.
  etf_notes reasons;
  etf_grouping by;
  const etf_trace *traces[2];
} etf_diff;

// For a latency: whether both sides have it, with enough runs to tell a change from noise.
static inline bool etf_is_judged(const etf_change *change) {
  return change->before_calls >= ETF_MIN_COMPARED_RUNS &&
         change->after_calls >= ETF_MIN_COMPARED_RUNS;
}

// A rise from nothing is beyond any limit.
static inline double etf_rise_percent(const etf_change *change) {
  if (change->before_us == 0)
    return change->change_us > 0 ? INFINITY : 0;
  return change->change_percent;
}

extern const etf_columns etf_latency_change_columns, etf_operator_change_columns,
    etf_size_change_columns, etf_output_change_columns;
extern const etf_shown etf_operator_changes[], etf_layer_changes[], etf_changes_on_page[],
    etf_foreign_changes[];

// The reports must be by operator or by layer, with samples per run, and outlive the diff. Their
// samples are reordered, and are by recording unless the evidence is of runs. Free the diff
// whatever this returns.
etf_status etf_diff_build(etf_diff *diff, etf_report *before, etf_report *after,
                          etf_evidence evidence, etf_error *error);
void etf_diff_free(etf_diff *diff);

#endif
