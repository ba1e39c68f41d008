// One row an event, in the dump's order, with what the span tree adds.
#ifndef ETF_EVENTS_EVENT_ROWS_H
#define ETF_EVENTS_EVENT_ROWS_H

#include "model/describe.h"
#include "runs/runs.h"

typedef struct etf_event_row {
  etf_event event;
  const char *kind_name;
  etf_text label, thread, name, value, model, method, shapes;
  etf_layer layer;
  etf_ticks start, end;
  int64_t number, parent; // Events are numbered through the selection, from 0.
  int64_t block, run, chain, instruction, delegate_id, allocation_bytes, method_number;
  double duration_us, self_us; // NaN in a foreign clock.
  bool foreign;
} etf_event_row;

extern const etf_columns etf_event_columns;

typedef struct etf_event_rows {
  etf_runs runs;
  size_t next_event;
  int64_t first_number;
  char digits[ETF_ID_DIGITS];
  etf_printer value;
} etf_event_rows;

void etf_event_rows_begin(etf_event_rows *rows, const etf_trace *trace,
                          const etf_selection *selection, etf_error *error);

// The row lasts until the next call. False at the end or on an error.
bool etf_event_rows_next(etf_event_rows *rows, etf_event_row *row);
etf_status etf_event_rows_end(etf_event_rows *rows);

#endif
