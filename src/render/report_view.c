// The report, for a terminal and for programs.
#include "render/views.h"

#include <math.h>

static void print_json(etf_printer *out, const etf_report *report) {
  etf_print(out, "{\"summary\": ");
  etf_print_json_object(out, etf_summary_columns, &report->summary);
  etf_print(out, ",\n\"labels\": ");
  etf_print_json_array(out, ETF_TABLE(etf_summary_columns, report->labels));
  etf_print(out, ",\n\"rows\": ");
  etf_print_json_array(out, report->options.by == ETF_BY_RUN
                                ? ETF_TABLE(etf_run_columns, report->runs)
                                : ETF_TABLE(etf_row_columns, report->rows));
  etf_print(out, ",\n\"foreign_clock\": ");
  etf_print_json_array(out, ETF_TABLE(etf_row_columns, report->foreign_rows));
  etf_print(out, ",\n\"allocators\": ");
  etf_print_json_array(out, ETF_TABLE(etf_allocator_columns, report->allocators));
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
static void print_rows_of(etf_printer *out, const etf_shown *view, const etf_rows *rows,
                          size_t label, size_t *next) {
  size_t first = *next;
  while (*next < rows->count && rows->items[*next].label_index == label)
    ++*next;
  if (*next == first)
    return;
  etf_print(out, "\n");
  etf_print_table(
      out, (etf_table){etf_row_columns, rows->items + first, sizeof *rows->items, *next - first},
      view);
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
    print_rows_of(
        out, report->options.by == ETF_BY_OPERATOR ? etf_rows_by_operator : etf_rows_by_instruction,
        &report->rows, i, &row);
    print_hidden(out, label->hidden_rows);
    print_rows_of(out, etf_foreign_rows, &report->foreign_rows, i, &foreign_row);
  }
  if (lists_runs && report->runs.count) {
    etf_print(out, "\n");
    etf_print_table(out, ETF_TABLE(etf_run_columns, report->runs), NULL);
    print_hidden(out, report->summary.hidden_rows);
  }
  if (report->allocators.count) {
    etf_print(out, "\n");
    etf_print_table(out, ETF_TABLE(etf_allocator_columns, report->allocators), NULL);
  }
}

void etf_print_report(etf_printer *out, const etf_report *report, etf_text title,
                      etf_format format) {
  if (format == ETF_FORMAT_JSON) {
    print_json(out, report);
  } else if (format == ETF_FORMAT_TABLE) {
    print_for_people(out, report, title);
  } else if (report->options.by == ETF_BY_RUN) {
    etf_print_csv(out, ETF_TABLE(etf_run_columns, report->runs));
  } else {
    etf_print_csv(out, ETF_TABLE(etf_row_columns, report->rows));
    etf_print_csv_rows(out, ETF_TABLE(etf_row_columns, report->foreign_rows));
  }
}
