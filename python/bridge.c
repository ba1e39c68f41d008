// What the Python package calls, through ctypes: the report as JSON, and the events as columns.
// It is private to the package; python/etfast/_native.py mirrors its struct.
#include "analyze/event_rows.h"
#include "read/trace.h"
#include "render/arrays.h"
#include "render/views.h"

#include <stdlib.h>

typedef struct etf_python_query {
  const char *block, *model_path, *method;
  double tick_hz;
  uint64_t skip, top;
  int32_t by, order;
} etf_python_query;

static etf_selection selection_of(const etf_python_query *query) {
  return (etf_selection){.block = query->block,
                         .skip = query->skip,
                         .tick_hz = query->tick_hz,
                         .method = query->method};
}

// Gives the text to the caller, who releases it with etf_python_free.
static etf_status hand_over(etf_printer *out, etf_status status, char **json, etf_error *error) {
  etf_print_bytes(out, "", 1);
  *json = out->bytes.items;
  return status == ETF_OK && out->error ? ETF_NO_MEMORY(error) : status;
}

ETF_API etf_status etf_python_open(const char *const *paths, size_t count, etf_trace **trace,
                                   etf_error *error) {
  return etf_trace_open_copies(paths, count, trace, error);
}

ETF_API void etf_python_free(char *json) {
  free(json);
}

ETF_API uint64_t etf_python_event_count(const etf_trace *trace) {
  return etf_trace_describe(trace)->event_count;
}

ETF_API etf_status etf_python_report(const etf_trace *trace, const etf_python_query *query,
                                     char **json, etf_error *error) {
  etf_report_options options = {.selection = selection_of(query),
                                .by = (etf_grouping)query->by,
                                .order = (etf_order)query->order,
                                .top = query->top};
  etf_program program = {0};
  etf_report report = {0};
  etf_printer out = {0};
  etf_status status =
      query->model_path ? etf_program_open(&program, query->model_path, error) : ETF_OK;
  options.selection.program = query->model_path ? &program : NULL;
  if (status == ETF_OK && (status = etf_report_build(&report, trace, &options, error)) == ETF_OK)
    etf_print_report(&out, &report, (etf_text){0}, ETF_FORMAT_JSON);
  etf_report_free(&report);
  etf_program_close(&program);
  return hand_over(&out, status, json, error);
}

ETF_API etf_status etf_python_event_columns(char **json, etf_error *error) {
  etf_printer out = {0};
  etf_print_array_types(&out, etf_event_columns);
  return hand_over(&out, ETF_OK, json, error);
}

// `json` gets the texts that each column's codes stand for.
ETF_API etf_status etf_python_events(const etf_trace *trace, const etf_python_query *query,
                                     const etf_column_arrays *arrays, char **json,
                                     etf_error *error) {
  const etf_selection selection = selection_of(query);
  etf_array_filler filler;
  etf_event_rows rows;
  etf_event_row row;
  etf_status status = etf_array_filler_begin(&filler, etf_event_columns, sizeof row, arrays);
  etf_event_rows_begin(&rows, trace, &selection, error);
  while (status == ETF_OK && etf_event_rows_next(&rows, &row))
    status = etf_array_filler_add(&filler, &row);
  if (status != ETF_OK)
    etf_runs_out_of_memory(&rows.runs);
  etf_printer out = {0};
  etf_array_filler_end(&filler, &out);
  return hand_over(&out, etf_event_rows_end(&rows), json, error);
}
