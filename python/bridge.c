// What the Python package calls, through ctypes: the report as JSON, and the events as columns.
// It is private to the package; python/etfast/_native.py mirrors its two structs.
#include "analyze/event_rows.h"
#include "read/trace.h"
#include "render/views.h"

#include <stdlib.h>

typedef struct etf_python_query {
  const char *block, *model_path, *method;
  double tick_hz;
  uint64_t skip, top;
  int32_t by, order;
} etf_python_query;

// The caller's arrays, each with room for every event. -1 stands for an absent integer or text.
typedef struct etf_python_columns {
  int32_t *block, *run, *label, *thread, *kind, *name, *chain, *instruction, *delegate_id;
  int64_t *parent;
  uint64_t *start_ticks, *end_ticks;
  double *duration_us, *self_us;
  bool *foreign_clock;
  int64_t *allocation_bytes;
} etf_python_columns;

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

// The same text comes up again and again, at the same address.
typedef struct coder {
  etf_dictionary *texts;
  struct {
    etf_text text;
    int32_t code;
  } recent[16];
} coder;

static int32_t code_of(coder *from, etf_text text, bool is_lasting, bool *ok) {
  size_t slot = (uintptr_t)text.data / 8 % 16;
  if (!text.data)
    return -1;
  if (!is_lasting || from->recent[slot].text.data != text.data ||
      from->recent[slot].text.size_bytes != text.size_bytes) {
    from->recent[slot].text = is_lasting ? text : (etf_text){0};
    from->recent[slot].code = (int32_t)etf_dictionary_add(from->texts, text);
    *ok &= from->recent[slot].code >= 0;
  }
  return from->recent[slot].code;
}

static int32_t narrow(int64_t value) {
  return value == ETF_ABSENT ? -1 : (int32_t)value;
}

static bool store(const etf_python_columns *to, size_t i, const etf_event_row *row, coder *texts) {
  bool ok = true;
  to->block[i] = narrow(row->block);
  to->run[i] = narrow(row->run);
  to->label[i] = code_of(&texts[0], row->label, true, &ok);
  to->thread[i] = code_of(&texts[1], row->thread, true, &ok);
  to->kind[i] = code_of(&texts[2], etf_text_of(row->kind_name), true, &ok);
  to->name[i] = code_of(&texts[3], row->name, row->event.kind != ETF_EVENT_VALUE, &ok);
  to->chain[i] = narrow(row->chain);
  to->instruction[i] = narrow(row->instruction);
  to->delegate_id[i] = narrow(row->delegate_id);
  to->parent[i] = row->parent == ETF_ABSENT ? -1 : row->parent;
  to->start_ticks[i] = row->event.start_ticks;
  to->end_ticks[i] = row->event.end_ticks;
  to->duration_us[i] = row->duration_us;
  to->self_us[i] = row->self_us;
  to->foreign_clock[i] = row->foreign;
  to->allocation_bytes[i] = row->allocation_bytes == ETF_ABSENT ? -1 : row->allocation_bytes;
  return ok;
}

// `json` gets the texts that the codes of label, thread, kind and name stand for.
ETF_API etf_status etf_python_events(const etf_trace *trace, const etf_python_query *query,
                                     const etf_python_columns *columns, char **json,
                                     etf_error *error) {
  enum { TEXT_COLUMNS = 4 };
  etf_dictionary texts[TEXT_COLUMNS] = {0};
  coder coders[TEXT_COLUMNS] = {
      {.texts = &texts[0]}, {.texts = &texts[1]}, {.texts = &texts[2]}, {.texts = &texts[3]}};
  const etf_selection selection = selection_of(query);
  etf_event_rows rows;
  etf_event_row row;
  etf_event_rows_begin(&rows, trace, &selection, error);
  for (size_t i = 0; rows.runs.status == ETF_OK && etf_event_rows_next(&rows, &row); i++)
    if (!store(columns, i, &row, coders))
      etf_runs_out_of_memory(&rows.runs);
  etf_printer out = {0};
  for (size_t column = 0; column < TEXT_COLUMNS; column++) {
    etf_print(&out, column ? "], [" : "[[");
    for (size_t i = 0; i < texts[column].keys.count; i++) {
      etf_print(&out, i ? "," : "");
      etf_print_json_text(&out, texts[column].keys.items[i]);
    }
    etf_dictionary_free(&texts[column]);
  }
  etf_print(&out, "]]");
  return hand_over(&out, etf_event_rows_end(&rows), json, error);
}
