// The report: latency, the split of time, and operators, with nothing counted twice.
// Durations are in microseconds. A number that does not apply is NaN, and an integer ETF_ABSENT.
#ifndef ETF_REPORT_REPORT_H
#define ETF_REPORT_REPORT_H

#include "base/notes.h"
#include "model/describe.h"
#include "report/options.h"
#include "report/row.h"
#include "report/run_row.h"
#include "report/scaling.h"
#include "report/tokens.h"

typedef struct etf_allocator_row {
  etf_text name;
  int64_t count;
  uint64_t total_bytes;
} etf_allocator_row;

typedef struct etf_load_row {
  etf_text name;
  double self_us;
} etf_load_row;

// Its text points into the trace and the model.
typedef struct etf_report {
  etf_report_options options;
  const etf_trace *trace;
  etf_summary summary;
  ETF_ARRAY(etf_summary) labels; // The groups.
  etf_rows rows;                 // By label; each row's children follow it.
  etf_rows foreign_rows;
  ETF_ARRAY(etf_row_sums) sums; // By the rows' numbers.
  ETF_ARRAY(etf_run_row) runs;
  ETF_ARRAY(etf_llm) llms;
  ETF_ARRAY(etf_generation) generations;
  ETF_ARRAY(etf_scaling_row) scaling;
  etf_rows growing_rows; // Copies, by group, and whatever the top is.
  etf_sites sites;
  ETF_ARRAY(etf_allocator_row) allocators;
  ETF_ARRAY(etf_load_row) load_rows; // The slowest first.
  int64_t loads;
  double load_us; // Of them all.
  double tick_hz;
  bool rate_is_guessed; // The clock is known not to be a host's, and its rate is not known.
  bool rate_is_assumed; // The dump does not give it.
  bool has_layers;      // Some span has one.
  int64_t unfinished_runs, backwards_spans;
  bool shows_work; // Its tables have the work done in place of the times.
  etf_notes notes;
  etf_describer describer;
} etf_report;

// Whether the options go together, and with the selection's models.
etf_status etf_report_check_options(const etf_report_options *options, etf_error *error);

// Free the report whatever this returns.
etf_status etf_report_build(etf_report *report, const etf_trace *trace,
                            const etf_report_options *options, etf_error *error);

// The same in two halves. Between them, it has all its rows and runs, in the order of their making.
etf_status etf_report_measure(etf_report *report, const etf_trace *trace,
                              const etf_report_options *options, etf_error *error);
etf_status etf_report_arrange(etf_report *report, etf_error *error);

// The notes on how the machine has spoilt a group's figures, which a diff has too.
void etf_note_machine(etf_notes *notes, const etf_report *report, const etf_summary *group);
// And those on its outputs.
void etf_note_outputs(etf_notes *notes, const etf_summary *group);
void etf_report_free(etf_report *report);

// The row's number must be the next. False when memory runs out.
static inline bool etf_report_add_row(etf_report *report, etf_row row) {
  return ETF_APPEND(report->sums, (etf_row_sums){.last_run = -1}) && ETF_APPEND(report->rows, row);
}

static inline etf_row_sums *etf_sums_of(const etf_report *report, const etf_row *row) {
  return &report->sums.items[row->number];
}

#endif
