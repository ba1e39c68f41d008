// The report's columns, and its layout for a terminal.
#include "render/views.h"

#include <math.h>

static void print_title(etf_printer *out, const void *data) {
  const etf_row *row = data;
  etf_print(out, row->parent == ETF_NONE ? "" : "  ");
  etf_print_text(out, row->title.size_bytes ? row->title : etf_text_of("(unnamed)"));
  if (row->backend.data)
    etf_print(out, " (delegate)");
  else if (row->kind == ETF_ROW_OPERATOR && etf_text_same(row->title, row->name))
    etf_print(out, " (no kernel span)");
}

#define ROW(...) ETF_COLUMN(etf_row, __VA_ARGS__)
#define ROW_TITLE {NULL, "operator", ETF_TEXT, 0, print_title}

static const etf_column row_data[] = {ROW(label, "label", NULL, ETF_TEXT),
                                      ROW(name, "name", NULL, ETF_TEXT),
                                      ROW(title, "operator", NULL, ETF_TEXT),
                                      ROW(kind_name, "kind", NULL, ETF_WORD),
                                      ROW(parent_title, "parent", NULL, ETF_TEXT),
                                      ROW(chain, "chain", NULL, ETF_INDEX),
                                      ROW(instruction, "instruction", NULL, ETF_INDEX),
                                      ROW(calls, "calls", NULL, ETF_COUNT),
                                      ROW(calls_per_run, "calls_per_run", NULL, ETF_NUMBER),
                                      ROW(total_us, "total_us", NULL, ETF_DURATION),
                                      ROW(self_us, "self_us", NULL, ETF_DURATION),
                                      ROW(per_run_us, "per_run_us", NULL, ETF_DURATION),
                                      ROW(share_percent, "share_percent", NULL, ETF_PERCENT),
                                      ROW(call_us.mean, "mean_us", NULL, ETF_DURATION),
                                      ROW(call_us.min, "min_us", NULL, ETF_DURATION),
                                      ROW(call_us.p10, "p10_us", NULL, ETF_DURATION),
                                      ROW(call_us.p50, "p50_us", NULL, ETF_DURATION),
                                      ROW(call_us.p90, "p90_us", NULL, ETF_DURATION),
                                      ROW(call_us.p99, "p99_us", NULL, ETF_DURATION),
                                      ROW(call_us.max, "max_us", NULL, ETF_DURATION),
                                      ROW(foreign_ticks, "foreign_ticks", NULL, ETF_NUMBER),
                                      ROW(backend, "backend", NULL, ETF_TEXT),
                                      ROW(shapes, "shapes", NULL, ETF_TEXT)};

static const etf_column by_operator[] = {
    ROW_TITLE, ROW(calls_per_run, NULL, "calls/run", ETF_NUMBER),
    ROW(per_run_us, NULL, "time/run", ETF_DURATION), ROW(share_percent, NULL, "share", ETF_PERCENT),
    ROW(share_percent, NULL, "", ETF_BAR)};

static const etf_column by_instruction[] = {
    ROW(instruction, NULL, "instr", ETF_INDEX),  ROW_TITLE,
    ROW(calls, NULL, "calls", ETF_COUNT),        ROW(call_us.p50, NULL, "p50", ETF_DURATION),
    ROW(call_us.p90, NULL, "p90", ETF_DURATION), ROW(share_percent, NULL, "share", ETF_PERCENT),
    ROW(shapes, NULL, "tensors", ETF_TEXT)};

static const etf_column foreign[] = {ROW(instruction, NULL, "instr", ETF_INDEX),
                                     ROW(title, NULL, "in a delegate's own clock", ETF_TEXT),
                                     ROW(calls, NULL, "calls", ETF_COUNT),
                                     ROW(foreign_ticks, NULL, "total, in its unit", ETF_NUMBER)};

#define RUN(...) ETF_COLUMN(etf_run_row, __VA_ARGS__)
static const etf_column by_run[] = {RUN(run, "run", "run", ETF_INDEX),
                                    RUN(label, "label", "label", ETF_TEXT),
                                    RUN(thread, "thread", "thread", ETF_TEXT),
                                    RUN(has_detail, "detailed", NULL, ETF_FLAG),
                                    RUN(latency_us, "latency_us", "latency", ETF_DURATION),
                                    RUN(kernels_us, "kernels_us", "kernels", ETF_DURATION),
                                    RUN(delegates_us, "delegates_us", "delegates", ETF_DURATION),
                                    RUN(framework_us, "framework_us", "framework", ETF_DURATION),
                                    RUN(spans, "spans", "spans", ETF_COUNT)};

#define ALLOCATOR(...) ETF_COLUMN(etf_allocator_row, __VA_ARGS__)
static const etf_column allocators[] = {
    ALLOCATOR(name, "name", "allocator", ETF_TEXT),
    ALLOCATOR(count, "count", "allocations", ETF_COUNT),
    ALLOCATOR(total_bytes, "total_bytes", "bytes in all", ETF_UNSIGNED)};

#define SUMMARY(field, key, type) ETF_COLUMN(etf_summary, field, key, NULL, type)
static const etf_column summary_data[] = {
    SUMMARY(label, "label", ETF_TEXT),
    SUMMARY(runs, "runs", ETF_COUNT),
    SUMMARY(detailed_runs, "detailed_runs", ETF_COUNT),
    SUMMARY(latency_runs, "latency_runs", ETF_COUNT),
    SUMMARY(load_us, "load_us", ETF_DURATION),
    SUMMARY(first_run_us, "first_run_us", ETF_DURATION),
    SUMMARY(latency_us.p50, "latency_p50_us", ETF_DURATION),
    SUMMARY(latency_us.p90, "latency_p90_us", ETF_DURATION),
    SUMMARY(latency_us.p99, "latency_p99_us", ETF_DURATION),
    SUMMARY(latency_us.mean, "latency_mean_us", ETF_DURATION),
    SUMMARY(latency_us.min, "latency_min_us", ETF_DURATION),
    SUMMARY(latency_us.max, "latency_max_us", ETF_DURATION),
    SUMMARY(kernels_percent, "kernels_percent", ETF_PERCENT),
    SUMMARY(delegates_percent, "delegates_percent", ETF_PERCENT),
    SUMMARY(framework_tax_percent, "framework_tax_percent", ETF_PERCENT),
    SUMMARY(tracer_ns_per_span, "tracer_cost_ns_per_span", ETF_NUMBER),
    SUMMARY(tracer_percent, "tracer_cost_percent", ETF_PERCENT),
    SUMMARY(tracer_cost_is_clear, "tracer_cost_significant", ETF_FLAG),
    SUMMARY(tax_estimate_percent, "framework_tax_estimate_percent", ETF_PERCENT),
    SUMMARY(tax_low_percent, "framework_tax_estimate_low_percent", ETF_PERCENT),
    SUMMARY(tax_high_percent, "framework_tax_estimate_high_percent", ETF_PERCENT),
    SUMMARY(hidden_rows, "hidden_rows", ETF_COUNT)};

static void print_json(etf_printer *out, const etf_report *report) {
  etf_print(out, "{\"summary\": ");
  etf_print_json_object(out, ETF_COLUMNS(summary_data), &report->summary);
  etf_print(out, ",\n\"labels\": ");
  etf_print_json_array(out, ETF_TABLE(summary_data, report->labels));
  etf_print(out, ",\n\"rows\": ");
  etf_print_json_array(out, report->options.by == ETF_BY_RUN ? ETF_TABLE(by_run, report->runs)
                                                             : ETF_TABLE(row_data, report->rows));
  etf_print(out, ",\n\"foreign_clock\": ");
  etf_print_json_array(out, ETF_TABLE(row_data, report->foreign_rows));
  etf_print(out, ",\n\"allocators\": ");
  etf_print_json_array(out, ETF_TABLE(allocators, report->allocators));
  etf_print(out, ",\n\"tick_hz\": ");
  if (isnan(report->tick_hz) || report->rate_is_guessed)
    etf_print(out, "null");
  else
    etf_print_number(out, report->tick_hz);
  etf_printf(out, ",\n\"unfinished_runs\": %lld, \"backwards_spans\": %lld,\n",
             (long long)report->unfinished_runs, (long long)report->backwards_spans);
  etf_print_losses_json(out, report->trace);
  etf_print(out, "}\n");
}

static void print_run_counts(etf_printer *out, const etf_summary *summary) {
  etf_print(out, ": ");
  etf_print_count(out, (uint64_t)summary->runs, "run");
  if (summary->detailed_runs != summary->runs)
    etf_printf(out, ", %s with operator detail",
               summary->detailed_runs ? ETF_GROUPED(summary->detailed_runs) : "none");
}

static void print_latency(etf_printer *out, const etf_summary *summary, const etf_losses *losses) {
  const char *const names[] = {"p50 ", "   p90 ", "   p99 "};
  const double values[] = {summary->latency_us.p50, summary->latency_us.p90,
                           summary->latency_us.p99};
  etf_print_heading(out, "latency");
  for (size_t i = 0; i < (summary->runs > 1 ? 3 : 1); i++) {
    etf_print(out, summary->runs > 1 ? names[i] : "");
    etf_print_duration(out, values[i]);
  }
  etf_print(out, summary->latency_runs < summary->runs ? " (runs without detail)" : "");
  if (summary->runs > 1) {
    etf_print(out, losses->evicted_runs || losses->fast_runs ? "   first kept " : "   first run ");
    etf_print_duration(out, summary->first_run_us);
  }
  etf_print(out, "\n");
}

static void print_summary(etf_printer *out, const etf_summary *summary, const etf_trace *trace) {
  print_latency(out, summary, &etf_trace_describe(trace)->losses);
  if (isnan(summary->framework_tax_percent))
    return;
  etf_print_heading(out, "time goes to");
  etf_printf(out, "kernels %.1f%%   delegates %.1f%%   framework %.*f%%\n",
             summary->kernels_percent, summary->delegates_percent,
             summary->framework_tax_percent < 1 && summary->framework_tax_percent >= 0.005 ? 2 : 1,
             summary->framework_tax_percent);
  if (isnan(summary->tracer_percent))
    return;
  etf_print_heading(out, "tracer cost");
  if (!summary->tracer_cost_is_clear) {
    etf_print(out, "too small to tell from the noise between these runs\n");
  } else {
    etf_printf(out, "about %.0f ns a span, %.1f%% of a run with detail\n",
               summary->tracer_ns_per_span, summary->tracer_percent);
    etf_print_heading(out, "without it");
    etf_printf(out, "framework about %.1f%% (an estimate: %.1f%% to %.1f%%)\n",
               summary->tax_estimate_percent, summary->tax_low_percent, summary->tax_high_percent);
  }
  if (summary->delegates_percent > 0) {
    etf_print_heading(out, "");
    etf_print(out, "a delegate's own profiling stays in runs of both kinds\n");
  }
}

// Prints the label's rows, which start at `*next`.
static void print_rows_of(etf_printer *out, etf_columns columns, const etf_rows *rows, size_t label,
                          size_t *next) {
  size_t first = *next;
  while (*next < rows->count && rows->items[*next].label_index == label)
    ++*next;
  if (*next == first)
    return;
  etf_print(out, "\n");
  etf_print_table(out,
                  (etf_table){columns, rows->items + first, sizeof *rows->items, *next - first});
}

static void print_hidden(etf_printer *out, int64_t count) {
  if (!count)
    return;
  etf_print_style(out, ETF_DIM);
  etf_printf(out, "and %s more (--top 0 shows all)", ETF_GROUPED(count));
  etf_print_style(out, ETF_PLAIN);
  etf_print(out, "\n");
}

static void print_notes(etf_printer *out, const etf_report *report) {
  etf_print_losses(out, report->trace);
  if (report->unfinished_runs) {
    etf_print_heading(out, "left out");
    etf_print_count(out, (uint64_t)report->unfinished_runs, "run");
    etf_print(out, " that did not finish\n");
  }
  if (report->backwards_spans) {
    etf_print_heading(out, "note");
    etf_print_count(out, (uint64_t)report->backwards_spans, "span");
    etf_print(out, " ended before starting, and counted as empty; the clock stepped back\n");
  }
  if (report->rate_is_guessed) {
    etf_print_heading(out, "note");
    etf_print(out,
              "the clock's rate is not in the dump, so ticks are shown as ns; pass --tick-hz\n");
  }
}

static void print_for_people(etf_printer *out, const etf_report *report, etf_text title) {
  bool has_labels = report->labels.count > 1, lists_runs = report->options.by == ETF_BY_RUN;
  etf_print_text(out, title);
  print_run_counts(out, &report->summary);
  etf_print(out, has_labels ? "\n" : "\n\n");
  if (report->labels.count == 1)
    print_summary(out, report->labels.items, report->trace);
  print_notes(out, report);
  for (size_t i = 0, row = 0, foreign_row = 0; i < report->labels.count; i++) {
    const etf_summary *label = &report->labels.items[i];
    if (has_labels) {
      etf_print(out, "\n== ");
      etf_print_text(out, label->label);
      print_run_counts(out, label);
      etf_print(out, "\n\n");
      print_summary(out, label, report->trace);
    }
    if (lists_runs)
      continue;
    print_rows_of(out,
                  report->options.by == ETF_BY_OPERATOR ? ETF_COLUMNS(by_operator)
                                                        : ETF_COLUMNS(by_instruction),
                  &report->rows, i, &row);
    print_hidden(out, label->hidden_rows);
    print_rows_of(out, ETF_COLUMNS(foreign), &report->foreign_rows, i, &foreign_row);
  }
  if (lists_runs && report->runs.count) {
    etf_print(out, "\n");
    etf_print_table(out, ETF_TABLE(by_run, report->runs));
    print_hidden(out, report->summary.hidden_rows);
  }
  if (report->allocators.count) {
    etf_print(out, "\n");
    etf_print_table(out, ETF_TABLE(allocators, report->allocators));
  }
}

void etf_print_report(etf_printer *out, const etf_report *report, etf_text title,
                      etf_format format) {
  if (format == ETF_FORMAT_JSON) {
    print_json(out, report);
  } else if (format == ETF_FORMAT_TABLE) {
    print_for_people(out, report, title);
  } else if (report->options.by == ETF_BY_RUN) {
    etf_print_csv(out, ETF_TABLE(by_run, report->runs));
  } else {
    etf_print_csv(out, ETF_TABLE(row_data, report->rows));
    etf_print_csv_rows(out, ETF_TABLE(row_data, report->foreign_rows));
  }
}
