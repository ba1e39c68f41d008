// The report, for a terminal and for programs.
#include "render/views.h"

#include "read/trace.h"

#include <math.h>

static void print_peak_memory_json(etf_printer *out, const etf_trace *trace) {
  static const char *const keys[ETF_PEAK_COUNT] = {"before_loading_bytes", "after_loading_bytes",
                                                   "after_running_bytes"};
  etf_json_open(out, "peak_memory", '{');
  for (size_t i = 0; i < ETF_PEAK_COUNT; i++) {
    const int64_t size_bytes = INT64_C(1024) * trace->peak_memory.kib[i];
    etf_json_count(out, keys[i], size_bytes ? size_bytes : ETF_ABSENT);
  }
  etf_json_close(out, '}');
}

static void print_summary_json(etf_printer *out, const char *key, const etf_summary *summary) {
  etf_json_open(out, key, '{');
  etf_json_cells(out, etf_summary_columns, summary);
  if (summary->latency.clusters.count > 1)
    etf_json_table(out, "clusters", ETF_TABLE(etf_cluster_columns, summary->latency.clusters));
  else
    etf_json_word(out, "clusters", NULL);
  etf_json_close(out, '}');
}

void etf_print_report_json(etf_printer *out, const char *key, const etf_explained *explained) {
  const etf_report *report = &explained->report;
  etf_json_open(out, key, '{');
  print_summary_json(out, "summary", &report->summary);
  etf_json_open(out, "labels", '[');
  for (size_t i = 0; i < report->labels.count; i++)
    print_summary_json(out, NULL, &report->labels.items[i]);
  etf_json_close(out, ']');
  etf_print_notes_json(out, &report->notes);
  etf_json_table(out, "rows",
                 report->options.by == ETF_BY_RUN ? ETF_TABLE(etf_run_columns, report->runs)
                                                  : ETF_TABLE(etf_row_columns, report->rows));
  etf_json_table(out, "findings", ETF_TABLE(etf_finding_columns, explained->findings.all));
  etf_json_table(out, "foreign_clock", ETF_TABLE(etf_row_columns, report->foreign_rows));
  etf_json_table(out, "allocators", ETF_TABLE(etf_allocator_columns, report->allocators));
  etf_json_table(out, "loading", ETF_TABLE(etf_load_columns, report->load_rows));
  etf_json_table(out, "llm", ETF_TABLE(etf_llm_columns, report->llms));
  print_peak_memory_json(out, report->trace);
  etf_print_context_json(out, "context", report->trace);
  etf_json_number(out, "tick_hz", report->rate_is_guessed ? NAN : report->tick_hz);
  etf_json_count(out, "unfinished_runs", report->unfinished_runs);
  etf_json_count(out, "backwards_spans", report->backwards_spans);
  etf_print_losses_json(out, report->trace);
  etf_json_close(out, '}');
}

static void print_run_counts(etf_printer *out, const etf_summary *summary) {
  etf_printf(out, ": %s", ETF_COUNTED(summary->runs, "run"));
  if (summary->detailed_runs != summary->runs)
    etf_printf(out, ", %s with operator detail",
               summary->detailed_runs ? ETF_GROUPED(summary->detailed_runs) : "none");
}

static void print_load(etf_printer *out, const etf_report *report) {
  if (!report->loads)
    return;
  ETF_PRINT_LINE(out, "loading", "%s", ETF_TIME(report->summary.load_us));
  if (report->loads > 1)
    etf_printf(out, " in all, for %s loads", ETF_GROUPED(report->loads));
  for (size_t i = 0; i < report->load_rows.count && i < 3; i++) {
    etf_print(out, i ? ", " : ", of which ");
    etf_print_text(out, report->load_rows.items[i].name);
    etf_printf(out, " %s", ETF_TIME(report->load_rows.items[i].self_us));
  }
  etf_print(out, "\n");
}

static void print_peak_memory(etf_printer *out, const etf_trace *trace) {
  static const char *const moments[ETF_PEAK_COUNT] = {"before loading", "after it",
                                                      "after running"};
  if (!trace->peak_memory.kib[ETF_AFTER_LOADING])
    return;
  etf_print_heading(out, "peak memory");
  for (size_t i = 0; i < ETF_PEAK_COUNT && trace->peak_memory.kib[i]; i++)
    etf_printf(out, "%s%.1f MiB %s", i ? ", " : "", trace->peak_memory.kib[i] / 1024.0, moments[i]);
  etf_print(out, "\n");
}

// The totals stand last.
static void print_foreign_rows(etf_printer *out, etf_table all, const etf_summary *group) {
  etf_table work = all, totals = all;
  while (work.row_count &&
         ((const etf_row *)etf_table_row(all, work.row_count - 1))->foreign.is_total)
    work.row_count--;
  etf_print_paragraph_table(out, work, etf_foreign_rows);
  etf_print_hidden(out, group->hidden_foreign_rows);
  totals.row_count -= work.row_count;
  totals.rows = totals.row_count ? etf_table_row(all, work.row_count) : NULL;
  etf_print_paragraph_table(out, totals, etf_foreign_totals);
}

static const etf_shown *view_of(etf_grouping by, bool shows_work) {
  static const etf_shown *const views[] = {
      etf_rows_by_operator, etf_rows_by_instruction, NULL,
      etf_rows_by_module,   etf_rows_by_source,      etf_rows_by_type};
  if (!shows_work)
    return views[by];
  if (etf_is_by_layer(by))
    return etf_work_by_layer;
  return by == ETF_BY_OPERATOR ? etf_work_by_operator : etf_work_by_instruction;
}

static void print_for_people(etf_printer *out, const etf_report *report, etf_text title) {
  const bool has_groups = report->labels.count > 1, lists_runs = report->options.by == ETF_BY_RUN;
  size_t note = 0;
  etf_print_text(out, title);
  print_run_counts(out, &report->summary);
  if (!has_groups && report->summary.group.method.data) {
    etf_print(out, "; ");
    etf_print_text(out, report->summary.title);
  }
  etf_print(out, "\n\n");
  if (report->labels.count != 1) {
    print_load(out, report);
    print_peak_memory(out, report->trace);
    etf_print_notes(out, &report->notes, ETF_ABSENT, &note);
  }
  for (size_t i = 0, row = 0, foreign_row = 0; i < report->labels.count; i++) {
    const etf_summary *group = &report->labels.items[i];
    const etf_table rows = etf_take_group_rows(&report->rows, i, &row);
    if (has_groups) {
      etf_print(out, i || report->loads || note ? "\n" : "");
      etf_print_section(out, "", group->title);
      print_run_counts(out, group);
      etf_print(out, "\n\n");
    }
    etf_print_summary(out, report, group);
    if (!has_groups) {
      print_load(out, report);
      print_peak_memory(out, report->trace);
      etf_print_notes(out, &report->notes, ETF_ABSENT, &note);
    }
    if (report->shows_work && !lists_runs && rows.row_count)
      etf_print_peaks(out, report, group);
    etf_print_notes(out, &report->notes, (int64_t)i, &note);
    if (lists_runs)
      continue;
    etf_print_paragraph_table(out, rows, view_of(report->options.by, report->shows_work));
    etf_print_hidden(out, group->hidden_rows);
    print_foreign_rows(out, etf_take_group_rows(&report->foreign_rows, i, &foreign_row), group);
  }
  if (lists_runs && report->runs.count) {
    etf_print(out, "\n");
    etf_print_table(out, ETF_TABLE(etf_run_columns, report->runs), etf_runs_shown);
    etf_print_hidden(out, report->summary.hidden_rows);
  }
  if (report->allocators.count) {
    etf_print(out, "\n");
    etf_print_table(out, ETF_TABLE(etf_allocator_columns, report->allocators), NULL);
  }
  etf_print_scaling(out, report);
  etf_print_llms(out, report);
  etf_print_context(out, report->trace);
}

void etf_print_report(etf_printer *out, const etf_explained *explained, etf_text title,
                      etf_format format) {
  const etf_report *report = &explained->report;
  if (format == ETF_FORMAT_JSON) {
    etf_print_report_json(out, NULL, explained);
  } else if (etf_is_for_people(format)) {
    out->markdown = format == ETF_FORMAT_MARKDOWN;
    print_for_people(out, report, title);
    etf_print_findings(out, explained);
  } else if (report->options.by == ETF_BY_RUN) {
    etf_print_csv(out, ETF_TABLE(etf_run_columns, report->runs));
  } else {
    etf_print_csv(out, ETF_TABLE(etf_row_columns, report->rows));
    etf_print_csv_rows(out, ETF_TABLE(etf_row_columns, report->foreign_rows));
  }
}
