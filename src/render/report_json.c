// The report as JSON.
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
