// One row an event, in the dump's order, with what the span tree adds.
#ifndef ETF_ANALYZE_EVENT_ROWS_H
#define ETF_ANALYZE_EVENT_ROWS_H

#include "model/describe.h"
#include "runs/runs.h"

typedef struct etf_event_row {
  etf_event event;
  const char *kind_name;
  etf_text label, thread, name;
  int64_t number, parent; // Events are numbered through the selection, from 0.
  int64_t block, run, chain, instruction, delegate_id, allocation_bytes;
  double duration_us, self_us; // NaN in a foreign clock.
  bool foreign;
  const etf_node *node; // Null unless it is a span or delegate event.
} etf_event_row;

typedef struct etf_event_rows {
  etf_runs runs;
  ETF_ARRAY(uint32_t) node_of_event;
  size_t next_event;
  int64_t first_number;
  char digits[ETF_ID_DIGITS];
} etf_event_rows;

void etf_event_rows_begin(etf_event_rows *rows, const etf_trace *trace,
                          const etf_selection *selection, etf_error *error);

// The row lasts until the next call. False at the end or on an error.
bool etf_event_rows_next(etf_event_rows *rows, etf_event_row *row);
etf_status etf_event_rows_end(etf_event_rows *rows);

// By etf_event_kind.
extern const char *const etf_event_kind_names[ETF_EVENT_VALUE + 1];

#endif
