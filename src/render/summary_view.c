// The lines above a group's table.
#include "render/views.h"

#include <math.h>

static const char *name_of_first_run(const etf_report *report, const etf_summary *summary) {
  const etf_losses *losses = &etf_trace_describe(report->trace)->losses;
  if (losses->evicted_runs || losses->fast_runs)
    return "first kept";
  if (report->options.selection.skip || report->options.selection.runs.count)
    return "first selected";
  return summary->identity.is_after_warm_up ? "first after warm-up" : "first run";
}

static void print_between(etf_printer *out, const char *before, double us, const char *after) {
  etf_print(out, before);
  etf_print_duration(out, us);
  etf_print(out, after);
}

static void print_latency(etf_printer *out, const etf_report *report, const etf_summary *summary) {
  etf_print_heading(out, "latency");
  print_between(out, summary->runs > 1 ? "p50 " : "", summary->latency.us.p50, "");
  if (summary->runs > 1) {
    print_between(out, "   p90 ", summary->latency.us.p90, "");
    print_between(out, "   p99 ", summary->latency.us.p99, "");
  }
  if (summary->latency.runs < summary->runs)
    etf_print(out,
              summary->latency.is_untraced ? " (runs with no tracer)" : " (runs without detail)");
  if (summary->runs > 1) {
    etf_printf(out, "   %s ", name_of_first_run(report, summary));
    etf_print_duration(out, summary->latency.first_run_us);
  }
  etf_print(out, "\n");
  if (!isnan(summary->latency.estimate_us)) {
    etf_print_heading(out, "");
    print_between(out, "about ", summary->latency.estimate_us,
                  " without XNNPACK's own profiling (an estimate)\n");
  }
  for (size_t i = 0; summary->latency.clusters.count > 1 && i < summary->latency.clusters.count;
       i++) {
    if (!i)
      etf_print_heading(out, "clusters");
    etf_print_count(out, summary->latency.clusters.items[i].runs, "run");
    print_between(out, " around ", summary->latency.clusters.items[i].p50_us,
                  i + 1 < summary->latency.clusters.count ? ", "
                                                          : "; the other figures mix them\n");
  }
}

static void print_stall_causes(etf_printer *out, const etf_summary *summary) {
  static const char *const causes[ETF_CAUSE_COUNT] = {
      "waited for the disk", "had many page faults", "lost the CPU to another task",
      "slept or waited", "had no more faults or switches than usual"};
  bool is_first = true;
  for (size_t i = 0; i < ETF_CAUSE_COUNT; i++) {
    if (!summary->stalls.by_cause[i])
      continue;
    if (is_first)
      etf_print_heading(out, "likely cause");
    etf_printf(out, "%s%s %s", is_first ? "" : "; ", ETF_GROUPED(summary->stalls.by_cause[i]),
               causes[i]);
    is_first = false;
  }
  etf_print(out, is_first ? "" : "\n");
}

static void print_stalls(etf_printer *out, const etf_summary *summary, etf_table table) {
  const etf_row *rows = table.rows;
  if (summary->stalls.runs) {
    etf_print_heading(out, "stalled");
    etf_print_count(out, (uint64_t)summary->stalls.runs, "run");
    double all_us = 0;
    for (size_t i = 0; i < table.row_count; i++)
      all_us += rows[i].has_children ? 0 : fmax(rows[i].stall_us, 0);
    const char *separator =
        summary->latency.runs < summary->runs ? "; those with detail lost " : ", losing ";
    for (size_t i = 0; i < table.row_count; i++)
      if (!rows[i].has_children && rows[i].stall_us > fmax(all_us / 5, summary->typical.us / 2)) {
        print_between(out, separator, rows[i].stall_us, " in ");
        etf_print_text(out,
                       rows[i].kind == ETF_ROW_UNATTRIBUTED ? rows[i].parent_title : rows[i].title);
        separator = " and ";
      }
    etf_print(out, summary->identity.is_recorded
                       ? "\n"
                       : "; or did other work, which this dump cannot tell\n");
    print_stall_causes(out, summary);
  }
  if (summary->typical.runs < summary->detailed_runs) {
    etf_print_heading(out, "typical run");
    etf_printf(out, "what follows is the mean of %s runs with detail, without %s far slower\n",
               ETF_GROUPED(summary->typical.runs),
               ETF_GROUPED(summary->detailed_runs - summary->typical.runs));
  }
}

// Where no other line explains why the operators add up to far more than the latency.
static void print_gap_to_latency(etf_printer *out, const etf_summary *summary) {
  if (summary->latency.runs == summary->runs || summary->tracer.is_clear ||
      summary->identity.pooled_shapes || summary->runs_with_tensors ||
      summary->latency.clusters.count > 1 || !(summary->typical.us > 1.5 * summary->latency.us.p50))
    return;
  etf_print_heading(out, "note");
  print_between(out, "what follows adds up to ", summary->typical.us,
                ": the runs with detail were far slower than p50\n");
}

static void print_split(etf_printer *out, const etf_summary *summary) {
  if (summary->identity.pooled_shapes && summary->typical.runs) {
    etf_print_heading(out, "note");
    print_between(out, "these runs differ in shape, and what follows is their mean of ",
                  summary->typical.us, "\n");
  }
  print_gap_to_latency(out, summary);
  const double tax_percent = summary->typical.framework_percent;
  if (isnan(tax_percent))
    return;
  etf_print_heading(out, "time goes to");
  etf_printf(out, "kernels %.1f%%   delegates %.1f%%   framework %.*f%%\n",
             summary->typical.kernels_percent, summary->typical.delegates_percent,
             tax_percent < 1 && tax_percent >= 0.005 ? 2 : 1, tax_percent);
  if (isnan(summary->typical.xnnpack.rounding_us))
    return;
  const bool is_measured = !isnan(summary->typical.xnnpack.bookkeeping_us);
  etf_print_heading(out, "unattributed");
  if (is_measured)
    print_between(out, "", summary->typical.xnnpack.bookkeeping_us,
                  " is XNNPACK's own profiling, ");
  print_between(out, "up to ", summary->typical.xnnpack.rounding_us,
                is_measured ? " its rounding, " : " is XNNPACK's rounding, ");
  print_between(out, "", summary->typical.xnnpack.rest_us,
                is_measured ? " the rest\n" : " its own profiling and the rest\n");
}

static void print_unplaced(etf_printer *out, const etf_summary *summary) {
  if (!(summary->typical.unplaced_us > 0))
    return;
  etf_print_heading(out, "not placed");
  etf_print_duration(out, summary->typical.unplaced_us);
  etf_printf(out,
             " (%.1f%% of a run) is in events of XNNPACK's that fit no one node of its graph\n",
             100 * summary->typical.unplaced_us / summary->typical.us);
}

static void print_tracer_cost(etf_printer *out, const etf_summary *summary) {
  if (summary->tracer.is_clear) {
    etf_print_heading(out, "tracer cost");
    etf_printf(out, "about %.0f ns a span, %.1f%% of a run with detail%s\n",
               summary->tracer.ns_per_span, summary->tracer.percent,
               summary->typical.includes_tracer ? "" : "; only the table includes it");
  }
  if (summary->tracer.is_clear && summary->typical.includes_tracer) {
    etf_print_heading(out, "without it");
    etf_printf(out, "the framework takes %.1f%% to %.1f%%\n", summary->tracer.tax_low_percent,
               summary->tracer.tax_high_percent);
  }
  if (!summary->latency.includes_tracer)
    etf_print_note(out, summary->typical.includes_tracer,
                   "the framework tax includes the tracer's cost");
  else if (summary->typical.includes_tracer)
    etf_print_note(out, true, "the latency and the framework tax include the tracer's cost");
  else
    etf_print_note(out, true, "the latency includes the tracer's cost");
}

void etf_print_summary(etf_printer *out, const etf_report *report, const etf_summary *summary,
                       etf_table rows) {
  print_latency(out, report, summary);
  if (summary->identity.is_unplaced) {
    etf_print_heading(out, "note");
    etf_print(out, "nothing tells which method these runs are of, so they count for none, and the "
                   "tracer's cost cannot be told\n");
  }
  if (summary->identity.candidates.data) {
    etf_print_heading(out, "note");
    etf_print(out, "several methods fit these runs, so names and shapes may be another's: ");
    etf_print_text(out, summary->identity.candidates);
    etf_print(out, "; choose with --method\n");
  }
  if (summary->runs_with_tensors) {
    etf_print_heading(out, "note");
    etf_print(out, "the times include copying tensors in ");
    etf_print_count(out, (uint64_t)summary->runs_with_tensors, "run");
    etf_print(out, "; for speed and findings, log none\n");
  }
  print_stalls(out, summary, rows);
  print_split(out, summary);
  print_unplaced(out, summary);
  print_tracer_cost(out, summary);
}
