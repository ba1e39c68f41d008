// Goes through a trace block by block: numbers its runs, applies the user's selection, and matches
// each run to a method of the model. Every command sees a trace through this.
#ifndef ETF_RUNS_RUNS_H
#define ETF_RUNS_RUNS_H

#include "base/columns.h"
#include "model/program.h"
#include "runs/identity.h"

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
  const etf_program *program; // The model that was run.
  const char *method;         // Only runs that are, or may be, of this method.
  bool forgets_methods;       // And shapes: it groups runs as a dump without them would.
} etf_selection;

typedef struct etf_runs {
  const etf_trace *trace;
  etf_selection selection;
  bool uses_execute, uses_calls; // Anywhere in the trace.
  size_t next_block, unreleased_events;
  uint64_t run_count, skipped;
  bool saw_other_method;
  etf_identities identities;
  etf_status status;
  etf_error *error;

  // The current block.
  size_t index;
  etf_block block;
  etf_span_tree tree;
  etf_block_sections sections;
  etf_identity identity;
  int64_t run; // -1 if the block is no run.
  bool is_load, has_detail;
  uint64_t latency_ticks;
  double tick_hz, us_per_tick;
  const etf_method *method; // Null if unknown.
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
  return runs->method ? etf_program_instruction(runs->selection.program, runs->method, node->chain,
                                                node->instruction)
                      : NULL;
}

#endif
