// The figures above a group's table.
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

static void print_latency(etf_printer *out, const etf_report *report, const etf_summary *summary) {
  const etf_latency *latency = &summary->latency;
  const bool is_verbose = out->wordiness == ETF_VERBOSE;
  etf_printer line = etf_begin_line(out);
  etf_printf(&line, "%s%s", summary->runs > 1 ? "p50 " : "", ETF_TIME(latency->us.p50));
  if (summary->runs > 1)
    etf_printf(&line, "   p90 %s   p99 %s", ETF_TIME(latency->us.p90), ETF_TIME(latency->us.p99));
  if (latency->runs < summary->runs && is_verbose)
    etf_print(&line, latency->is_untraced ? " (runs with no tracer)" : " (runs without detail)");
  if (summary->runs > 1 && (is_verbose || !summary->identity.is_after_warm_up))
    etf_printf(&line, "   %s %s", name_of_first_run(report, summary),
               ETF_TIME(latency->first_run_us));
  etf_end_line(out, "latency", &line);
  if (!isnan(latency->estimate_us))
    etf_print_line(out, "", "about %s without XNNPACK's own profiling (an estimate)",
                   ETF_TIME(latency->estimate_us));
}

static void print_split(etf_printer *out, const etf_summary *summary) {
  const double tax_percent = summary->typical.framework_percent;
  if (!isnan(tax_percent))
    etf_print_line(out, "time goes to", "kernels %.1f%%   delegates %.1f%%   framework %.*f%%",
                   summary->typical.kernels_percent, summary->typical.delegates_percent,
                   tax_percent < 1 && tax_percent >= 0.005 ? 2 : 1, tax_percent);
}

static void print_xnnpack_cost(etf_printer *out, const etf_xnnpack_cost *cost) {
  if (!isnan(cost->bookkeeping_us))
    etf_print_line(out, "unattributed", "XNNPACK's own profiling %s, rounding up to %s, other %s",
                   ETF_TIME(cost->bookkeeping_us), ETF_TIME(cost->rounding_us),
                   ETF_TIME(cost->rest_us));
  else if (!isnan(cost->rounding_us))
    etf_print_line(out, "unattributed",
                   "XNNPACK's rounding up to %s, its own profiling and other %s",
                   ETF_TIME(cost->rounding_us), ETF_TIME(cost->rest_us));
}

static void print_tracer_cost(etf_printer *out, const etf_summary *summary) {
  if (summary->tracer.is_clear)
    etf_print_line(out, "tracer cost", "about %.0f ns per span, or %.1f%% of a run with detail%s",
                   summary->tracer.ns_per_span, summary->tracer.percent,
                   summary->typical.includes_tracer ? "" : "; only the table includes it");
  if (summary->tracer.is_clear && summary->typical.includes_tracer)
    etf_print_line(out, "without it", "the framework takes %.1f%% to %.1f%%",
                   summary->tracer.tax_low_percent, summary->tracer.tax_high_percent);
}

void etf_print_slowest(etf_printer *out, const etf_summary *summary) {
  const etf_slowest_layer *layer = &summary->slowest;
  const etf_slowest_operator *op = &summary->slowest_operator;
  etf_printer line = etf_begin_line(out);
  if (layer->name.data) {
    etf_print_text(&line, layer->name);
    etf_printf(&line, ": %s of its own, %.1f%% of a run", ETF_TIME(layer->us), layer->percent);
    etf_end_line(out, "slowest layer", &line);
  } else if (op->name.data) {
    etf_print_text(&line, op->name);
    etf_printf(&line, ": %s, %.1f%% of a run", ETF_TIME(op->us), op->percent);
    etf_end_line(out, "slowest op", &line);
  }
}

void etf_print_summary(etf_printer *out, const etf_report *report, const etf_summary *summary) {
  print_latency(out, report, summary);
  etf_print_slowest(out, summary);
  print_split(out, summary);
  if (out->wordiness != ETF_VERBOSE)
    return;
  print_xnnpack_cost(out, &summary->typical.xnnpack);
  print_tracer_cost(out, summary);
}
