// Goes through a trace block by block: numbers its runs, applies the user's selection, and matches
// each run to a method of the model. Every command sees a trace through this.
#ifndef ETF_RUNS_RUNS_H
#define ETF_RUNS_RUNS_H

#include "base/columns.h"
#include "runs/model_choice.h"
#include "runs/places.h"

typedef struct etf_range {
  uint64_t first, last;
} etf_range;

typedef ETF_ARRAY(etf_range) etf_ranges;

// A zeroed one selects everything.
typedef struct etf_selection {
  const char *block;          // Only blocks of this name.
  etf_ranges runs;            // Only these runs.
  uint64_t skip;              // Not the first of the runs that are left.
  double tick_hz;             // Overrides the footer's.
  etf_models models;          // The files of those that were run.
  const char *likely_method;  // Of the record, for runs that do not say.
  const char *method;         // Only runs that are, or may be, of this method.
  bool forgets_methods;       // And shapes: it groups runs as a dump without them would.
  bool counts_each_recording; // For `runs` and `skip`, each recording starts at 0.
} etf_selection;

typedef struct etf_runs {
  const etf_trace *trace;
  etf_selection selection;
  bool uses_execute, uses_calls; // Anywhere in the trace.
  size_t next_block, unreleased_events;
  uint64_t run_count, skipped;
  uint64_t first_counted_run, most_skipped;
  bool saw_other_method, met_recorded_method;
  etf_text unrecorded_method; // One that ran, and that the ETRecord lacks.
  etf_identities identities;
  etf_model_choice choice;
  bool is_one_model; // Each recording of one side of a diff may have exported it anew.
  etf_status status;
  etf_error *error;

  // The current block.
  size_t index;
  uint32_t recording;
  etf_block block;
  etf_span_tree tree;
  etf_block_sections sections;
  etf_identity identity;
  int64_t run; // -1 if the block is no run.
  bool is_load, has_detail;
  uint64_t latency_ticks;
  double tick_hz, us_per_tick;
  const etf_model *model;   // Never null, though both of its parts may be.
  const etf_method *method; // Null if unknown.
  etf_places places;
} etf_runs;

void etf_runs_begin(etf_runs *runs, const etf_trace *trace, const etf_selection *selection,
                    etf_error *error);

// Moves to the next selected block; blocks that load the model always are. False at the end or on
// an error.
bool etf_runs_next(etf_runs *runs);

// Goes back to a run that the walk has passed; etf_runs_next may not follow.
bool etf_runs_revisit(etf_runs *runs, size_t index);

// Stops the walk for lack of memory, and returns false.
bool etf_runs_out_of_memory(etf_runs *runs);

// Frees the walk, and returns its status. A selection that matched no run is an error.
etf_status etf_runs_end(etf_runs *runs);

// The model's instruction behind a span, or null.
static inline const etf_instruction *etf_node_instruction(const etf_runs *runs,
                                                          const etf_node *node) {
  return runs->method ? etf_program_instruction(runs->model->program, runs->method, node->chain,
                                                node->instruction)
                      : NULL;
}

// Its name as recorded; but a delegate's call has its backend's, where the model gives that.
static inline etf_text etf_node_title(const etf_runs *runs, const etf_node *node) {
  const etf_instruction *instruction =
      node->role == ETF_ROLE_DELEGATE_CALL ? etf_node_instruction(runs, node) : NULL;
  return instruction ? instruction->name : etf_node_name(&runs->tree, node);
}

static inline etf_place etf_node_place(const etf_runs *runs, const etf_node *node) {
  return runs->places.of_node.count ? runs->places.of_node.items[node - runs->tree.nodes.items]
                                    : (etf_place){0};
}

static inline etf_layer etf_node_layer(const etf_runs *runs, const etf_node *node) {
  return etf_layer_of(etf_node_place(runs, node));
}

// By the index in its block of an event that is a span.
static inline const etf_node *etf_event_node(const etf_runs *runs, size_t event) {
  return &runs->tree.nodes.items[runs->tree.node_of_event.items[event]];
}

#endif
