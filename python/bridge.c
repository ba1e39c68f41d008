// What the Python package calls, through ctypes: results as JSON or HTML, and events as columns.
// It is private to the package; python/etfast/_native.py mirrors its structs.
#include "events/event_rows.h"
#include "format/bytes.h"
#include "read/file_kinds.h"
#include "read/trace.h"
#include "render/arrays.h"
#include "render/views.h"

#include <stdlib.h>

typedef struct etf_python_file {
  const char *path;
  etf_text table; // Of an ETRecord, from _etrecord.py; absent for a .pte file.
} etf_python_file;

typedef struct etf_python_query {
  const char *block, *method;
  double tick_hz;
  uint64_t skip, top;
  int32_t by, order;
  const etf_python_file *files;
  size_t file_count;
  uint64_t depth;
  bool folds;
  double peak_gflop_per_s, peak_gb_per_s;
  const etf_trace *trace;
  const char *title;
} etf_python_query;

// It must not be moved. Close it whatever opening it gave.
typedef struct model {
  etf_selection selection;
  etf_model_set files;
} model;

static etf_status open_model(model *opened, const etf_python_query *query, etf_error *error) {
  *opened = (model){{.block = query->block,
                     .skip = query->skip,
                     .tick_hz = query->tick_hz,
                     .method = query->method}};
  etf_model_set *files = &opened->files;
  etf_status status = ETF_OK;
  for (size_t i = 0; status == ETF_OK && i < query->file_count; i++) {
    const etf_python_file *file = &query->files[i];
    status = file->table.data ? etf_model_set_add_etrecord(files, file->path, file->table, error)
                              : etf_model_set_add_program(files, file->path, error);
  }
  opened->selection.models = etf_model_set_pair(files);
  if (status != ETF_OK || files->etrecord_count != 1 || !query->method ||
      etf_etrecord_method(files->etrecords, etf_text_of(query->method)))
    return status;
  return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "%s: has no method '%s'", files->etrecord_names->data,
                  query->method);
}

ETF_API etf_status etf_python_check_etrecord(const etf_python_query *query, etf_error *error) {
  model opened;
  const etf_status status = open_model(&opened, query, error);
  etf_model_set_close(&opened.files);
  return status;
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

ETF_API etf_status etf_python_check_output(const char *path, etf_error *error) {
  if (!etf_is_model_path(path) && !etf_kind_of_path(path))
    return ETF_OK;
  return ETF_FAIL(
      error, ETF_ERROR_ARGUMENT,
      "%.300s is a model, a dump or another input, and would be lost; choose another name", path);
}

ETF_API void etf_python_free(char *json) {
  free(json);
}

ETF_API uint64_t etf_python_event_count(const etf_trace *trace) {
  return etf_trace_describe(trace)->event_count;
}

typedef etf_status answer(etf_printer *out, const etf_side sides[2], etf_report_options options,
                          etf_error *error);

// There are one or two queries, and the options are those of the first.
static etf_status ask(answer *print, const etf_python_query *queries, size_t count, char **text,
                      etf_error *error) {
  model opened[2] = {0};
  etf_side sides[2] = {0};
  etf_status status = ETF_OK;
  for (size_t i = 0; i < ETF_MIN(count, 2) && status == ETF_OK; i++) {
    status = open_model(&opened[i], &queries[i], error);
    sides[i] = (etf_side){queries[i].trace, opened[i].selection, queries[i].title};
  }
  etf_printer out = {0};
  if (status == ETF_OK)
    status = print(&out, sides,
                   (etf_report_options){.by = (etf_grouping)queries->by,
                                        .order = (etf_order)queries->order,
                                        .top = queries->top,
                                        .depth = queries->depth,
                                        .folds = queries->folds,
                                        .peak_gflop_per_s = queries->peak_gflop_per_s,
                                        .peak_gb_per_s = queries->peak_gb_per_s},
                   error);
  etf_model_set_close(&opened[0].files);
  etf_model_set_close(&opened[1].files);
  return hand_over(&out, status, text, error);
}

static etf_status print_report(etf_printer *out, const etf_side sides[2],
                               etf_report_options options, etf_error *error) {
  options.selection = sides->selection;
  etf_explained explained;
  const etf_status status = etf_explain(&explained, sides->trace, options, error);
  if (status == ETF_OK)
    etf_print_report_json(out, NULL, &explained);
  etf_explained_free(&explained);
  return status;
}

static etf_status print_diff(etf_printer *out, const etf_side sides[2], etf_report_options options,
                             etf_error *error) {
  return etf_print_comparison(out, NULL, (etf_side[]){sides[0], sides[1]}, &options, error);
}

static etf_status print_page(etf_printer *out, const etf_side sides[2], etf_report_options options,
                             etf_error *error) {
  const etf_page page = {{sides[0], sides[1]}, options.peak_gflop_per_s, options.peak_gb_per_s};
  return etf_print_page(out, &page, error);
}

static etf_status print_memory(etf_printer *out, const etf_side sides[2],
                               etf_report_options options, etf_error *error) {
  (void)options;
  etf_memory memory;
  const etf_status status = etf_memory_build(&memory, sides->trace, &sides->selection, 0, error);
  if (status == ETF_OK)
    etf_print_memory(out, &memory, (etf_text){0}, ETF_LIST_DEFAULT, 0, ETF_FORMAT_JSON);
  etf_memory_free(&memory);
  return status;
}

// In the order of Question, in _native.py.
ETF_API etf_status etf_python_ask(int question, const etf_python_query *queries, size_t count,
                                  char **text, etf_error *error) {
  static answer *const answers[] = {print_report, print_diff, print_page, print_memory};
  return ask(answers[question], queries, count, text, error);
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
  model opened;
  etf_status status = open_model(&opened, query, error);
  if (status != ETF_OK) {
    etf_model_set_close(&opened.files);
    return status;
  }
  // A frame has every run.
  opened.selection.likely_method = query->method;
  opened.selection.method = NULL;
  etf_array_filler filler;
  etf_event_rows rows;
  etf_event_row row;
  status = etf_array_filler_begin(&filler, etf_event_columns, arrays);
  etf_event_rows_begin(&rows, trace, &opened.selection, error);
  while (status == ETF_OK && etf_event_rows_next(&rows, &row))
    status = etf_array_filler_add(&filler, &row);
  if (status != ETF_OK)
    etf_runs_out_of_memory(&rows.runs);
  etf_printer out = {0};
  etf_array_filler_end(&filler, &out);
  status = etf_event_rows_end(&rows);
  etf_model_set_close(&opened.files);
  return hand_over(&out, status, json, error);
}
