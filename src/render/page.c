// Fills the page in with its data, as one JSON value.
#include "render/views.h"

#include "format/bytes.h"

// page/index.html, with its style and scripts, as the build embeds it.
extern const unsigned char etf_embedded_page[];

// The slowest of each group. A model may have a hundred thousand instructions.
enum { MAX_ROWS = 2000 };

// The name of the page's function that shows such a cell.
static const char *format_of(const etf_shown_column *shown) {
  if (shown->as_bar)
    return "bar";
  switch (shown->column->type) {
  case ETF_DURATION:
    return "duration";
  case ETF_DURATION_CHANGE:
    return "durationChange";
  case ETF_PERCENT:
    return "percent";
  case ETF_DECIBELS:
    return "decibels";
  case ETF_RATE:
    return "rate";
  case ETF_PERCENT_CHANGE:
    return "percentChange";
  default:
    return etf_holds_text(shown->column->type) ? "text" : "count";
  }
}

static void print_columns(etf_printer *out, const char *table, etf_columns columns,
                          const etf_shown *view) {
  etf_json_open(out, table, '[');
  etf_shown_column shown;
  for (size_t position = 0; etf_view_next(columns, view, &position, &shown);) {
    etf_json_open(out, NULL, '{');
    etf_json_word(out, "key", shown.column->key);
    etf_json_word(out, "heading", shown.heading);
    etf_json_word(out, "format", format_of(&shown));
    etf_json_close(out, '}');
  }
  etf_json_close(out, ']');
}

static void print_tables(etf_printer *out) {
  etf_json_open(out, "tables", '{');
  print_columns(out, "op", etf_row_columns, etf_rows_on_page);
  print_columns(out, "instruction", etf_row_columns, etf_instructions_on_page);
  print_columns(out, "module", etf_row_columns, etf_modules_on_page);
  print_columns(out, "source", etf_row_columns, etf_sources_on_page);
  print_columns(out, "foreign", etf_row_columns, etf_foreign_rows_on_page);
  print_columns(out, "allocators", etf_allocator_columns, NULL);
  print_columns(out, "accuracy", etf_accuracy_columns, NULL);
  print_columns(out, "diff", etf_operator_change_columns, etf_changes_on_page);
  etf_json_close(out, '}');
}

// With all their keys, rows would be most of a large page.
static void print_some_keys(etf_printer *out, const char *key, etf_table table,
                            const etf_shown *view) {
  etf_column kept[24];
  size_t count = 0, position = 0;
  etf_shown_column shown;
  while (count < ETF_COUNT_OF(kept) && etf_view_next(table.columns, view, &position, &shown))
    kept[count++] = *shown.column;
  table.columns = (etf_columns){kept, count};
  etf_json_table(out, key, table);
}

static etf_status print_rows_by(etf_printer *out, const etf_report *by_operator, etf_grouping by,
                                const char *key, etf_error *error) {
  static const etf_shown keys[] = {
      {"group"},           {"operator"},      {"kind"},          {"parent"},
      {"instruction"},     {"module"},        {"module_type"},   {"source"},
      {"depth"},           {"shapes"},        {"calls_per_run"}, {"per_run_us"},
      {"self_per_run_us"}, {"share_percent"}, {"gflop_per_s"},   {"flops_per_byte"},
      {"bound"},           {"peak_percent"},  {"peak_source"},   {0}};
  etf_report_options options = by_operator->options;
  if (etf_is_by_layer(by) && !etf_have_etrecords(options.selection.models))
    return ETF_OK;
  options.by = by;
  options.top = MAX_ROWS;
  options.samples = ETF_FOREIGN_SAMPLES;
  etf_report report;
  const etf_status status = etf_report_build(&report, by_operator->trace, &options, error);
  if (status == ETF_OK) {
    etf_json_open(out, key, '{');
    etf_json_open(out, "hidden", '[');
    for (size_t i = 0; i < report.labels.count; i++)
      etf_json_count(out, NULL, report.labels.items[i].hidden_rows);
    etf_json_close(out, ']');
    print_some_keys(out, "rows", ETF_TABLE(etf_row_columns, report.rows), keys);
    etf_json_close(out, '}');
  }
  etf_report_free(&report);
  return status;
}

// A plan that cannot be followed costs the page only this view.
static void print_plan(etf_printer *out, const etf_selection *selection) {
  static const etf_shown keys[] = {{"method"}, {"instruction"}, {"operator"}, {"live_bytes"},
                                   {"module"}, {"source"},      {0}};
  etf_memory memory;
  etf_error error;
  const bool has_failed = etf_memory_build(&memory, NULL, selection, 0, &error) != ETF_OK;
  if (has_failed)
    memory.methods.count = memory.instructions.count = 0;
  etf_json_open(out, NULL, '{');
  etf_json_flag(out, "failed", has_failed);
  etf_print_notes_json(out, &memory.notes);
  etf_json_table(out, "methods", ETF_TABLE(etf_memory_summary_columns, memory.methods));
  print_some_keys(out, "instructions", ETF_TABLE(etf_live_columns, memory.instructions), keys);
  etf_json_close(out, '}');
  etf_memory_free(&memory);
}

// A plan for each model that has its program, and which of them each group has.
static void print_memory(etf_printer *out, const etf_report *report) {
  etf_selection selection = report->options.selection;
  const etf_models all = selection.models;
  etf_json_open(out, "plans", '[');
  for (size_t i = 0; i < all.count && all.items[i].program; i++) {
    selection.models = (etf_models){&all.items[i], 1};
    print_plan(out, &selection);
  }
  etf_json_close(out, ']');
  etf_json_open(out, "plan_of_group", '[');
  for (size_t i = 0; i < report->labels.count; i++) {
    const etf_model *files = report->labels.items[i].identity.files;
    etf_json_count(out, NULL, files && files->program ? files - all.items : -1);
  }
  etf_json_close(out, ']');
}

static etf_status print_dump(etf_printer *out, const etf_page *page, const etf_side *side,
                             etf_error *error) {
  const etf_report_options options = {.selection = side->selection,
                                      .peak_gflop_per_s = page->peak_gflop_per_s,
                                      .peak_gb_per_s = page->peak_gb_per_s};
  etf_explained explained;
  const etf_report *report = &explained.report;
  etf_status status = etf_explain(&explained, side->trace, options, error);
  etf_json_open(out, NULL, '{');
  if (status == ETF_OK) {
    etf_json_word(out, "title", side->title);
    etf_print_report_json(out, "report", &explained);
    print_memory(out, report);
    status = print_rows_by(out, report, ETF_BY_INSTRUCTION, "instruction", error);
  }
  if (status == ETF_OK)
    status = print_rows_by(out, report, ETF_BY_MODULE, "module", error);
  if (status == ETF_OK)
    status = print_rows_by(out, report, ETF_BY_SOURCE, "source", error);
  if (status == ETF_OK)
    status = etf_print_page_runs(out, report, error);
  etf_json_close(out, '}');
  etf_explained_free(&explained);
  return status;
}

static etf_status print_data(etf_printer *out, const etf_page *page, etf_error *error) {
  etf_side sides[] = {page->sides[0], page->sides[1]};
  etf_status status = ETF_OK;
  out->json.is_compact = true;
  etf_json_open(out, NULL, '{');
  etf_json_word(out, "version", ETF_VERSION);
  print_tables(out);
  if (page->accuracy)
    etf_print_accuracy_json(out, "accuracy", page->accuracy);
  etf_json_open(out, "diff", '{');
  if (sides[1].trace)
    status =
        etf_print_comparison(out, "op", sides, &(etf_report_options){.by = ETF_BY_OPERATOR}, error);
  if (status == ETF_OK && etf_have_etrecords(sides[0].selection.models) &&
      etf_have_etrecords(sides[1].selection.models))
    status = etf_print_comparison(out, "module", sides, &(etf_report_options){.by = ETF_BY_MODULE},
                                  error);
  etf_json_close(out, '}');
  etf_json_open(out, "dumps", '[');
  for (size_t i = 0; i < 2 && sides[i].trace && status == ETF_OK; i++)
    status = print_dump(out, page, &sides[i], error);
  etf_json_close(out, ']');
  etf_json_close(out, '}');
  return status;
}

etf_status etf_print_page(etf_printer *out, const etf_page *page, etf_error *error) {
  const char *text = (const char *)etf_embedded_page, *marker = strstr(text, "/*DATA*/");
  etf_print_bytes(out, text, (size_t)(marker - text));
  const etf_status status = print_data(out, page, error);
  etf_print(out, marker + strlen("/*DATA*/"));
  return status;
}
