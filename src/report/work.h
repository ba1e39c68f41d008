// The work that spans did, summed by row and by place in the model.
#ifndef ETF_REPORT_WORK_H
#define ETF_REPORT_WORK_H

#include "runs/runs.h"

// A CPU can do more than this for each byte that it reads from memory.
#define ETF_LOW_FLOPS_PER_BYTE 4.0

// Over the typical runs. One call that is not known makes a sum NaN.
typedef struct etf_work {
  double calls, flops, bytes, weight_bytes;
  double rounded_calls; // Events of XNNPACK's, which it rounds down to whole microseconds.
  unsigned arithmetic;
} etf_work;

// An instruction, or an event within one, in one group of runs.
typedef struct etf_site {
  uint32_t group, number;
  const etf_instruction *instruction;
  etf_cost cost, instruction_cost; // They differ for an event.
  etf_text title;
  etf_layer layer;
  int64_t index;    // Of the instruction.
  double us, calls; // In all typical runs; and then in one, once the report is summed up.
  bool is_event;
  bool is_claimed, is_marked; // By a finding; and by a rule, for its own use.
} etf_site;

typedef ETF_ARRAY(etf_site) etf_sites;

// A span that counts for a row. `sign` is -1 for one that is taken back, as its run was untypical.
typedef struct etf_counted_span {
  const etf_node *node;
  uint32_t group;
  bool is_event;
  double time_us, sign;
} etf_counted_span;

// A zeroed one is empty.
typedef struct etf_work_counter {
  ETF_ARRAY(etf_costs) costs; // By their keys: a model, and the sizes that ran.
  etf_dictionary cost_keys, groups;
  ETF_ARRAY(etf_text) sizes_of_group;
  etf_dictionary site_numbers;
} etf_work_counter;

// Adds the span to its site, and gives what it adds to a row. False when memory runs out.
bool etf_count_work(etf_work_counter *counter, const etf_runs *runs, etf_counted_span span,
                    etf_sites *sites, etf_describer *describer, etf_work *work);
void etf_work_counter_free(etf_work_counter *counter);

static inline void etf_add_work(etf_work *sum, const etf_work *more) {
  sum->calls += more->calls;
  sum->flops += more->flops;
  sum->bytes += more->bytes;
  sum->weight_bytes += more->weight_bytes;
  sum->rounded_calls += more->rounded_calls;
  sum->arithmetic |= more->arithmetic;
}

#endif
