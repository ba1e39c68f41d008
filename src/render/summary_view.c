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
  ETF_PRINT_LINE(out, "latency", "%s%s", summary->runs > 1 ? "p50 " : "",
                 ETF_TIME(latency->us.p50));
  if (summary->runs > 1)
    etf_printf(out, "   p90 %s   p99 %s", ETF_TIME(latency->us.p90), ETF_TIME(latency->us.p99));
  if (latency->runs < summary->runs)
    etf_print(out, latency->is_untraced ? " (runs with no tracer)" : " (runs without detail)");
  if (summary->runs > 1)
    etf_printf(out, "   %s %s", name_of_first_run(report, summary),
               ETF_TIME(latency->first_run_us));
  etf_print(out, "\n");
  if (!isnan(latency->estimate_us))
    ETF_PRINT_LINE(out, "", "about %s without XNNPACK's own profiling (an estimate)\n",
                   ETF_TIME(latency->estimate_us));
}

static void print_split(etf_printer *out, const etf_summary *summary) {
  const double tax_percent = summary->typical.framework_percent;
  if (isnan(tax_percent))
    return;
  ETF_PRINT_LINE(out, "time goes to", "kernels %.1f%%   delegates %.1f%%   framework %.*f%%\n",
                 summary->typical.kernels_percent, summary->typical.delegates_percent,
                 tax_percent < 1 && tax_percent >= 0.005 ? 2 : 1, tax_percent);
  const etf_xnnpack_cost *cost = &summary->typical.xnnpack;
  if (!isnan(cost->bookkeeping_us))
    ETF_PRINT_LINE(
        out, "unattributed", "%s is XNNPACK's own profiling, up to %s its rounding, %s the rest\n",
        ETF_TIME(cost->bookkeeping_us), ETF_TIME(cost->rounding_us), ETF_TIME(cost->rest_us));
  else if (!isnan(cost->rounding_us))
    ETF_PRINT_LINE(out, "unattributed",
                   "up to %s is XNNPACK's rounding, %s its own profiling and the rest\n",
                   ETF_TIME(cost->rounding_us), ETF_TIME(cost->rest_us));
}

static void print_tracer_cost(etf_printer *out, const etf_summary *summary) {
  if (summary->tracer.is_clear)
    ETF_PRINT_LINE(out, "tracer cost", "about %.0f ns a span, %.1f%% of a run with detail%s\n",
                   summary->tracer.ns_per_span, summary->tracer.percent,
                   summary->typical.includes_tracer ? "" : "; only the table includes it");
  if (summary->tracer.is_clear && summary->typical.includes_tracer)
    ETF_PRINT_LINE(out, "without it", "the framework takes %.1f%% to %.1f%%\n",
                   summary->tracer.tax_low_percent, summary->tracer.tax_high_percent);
}

static void print_slowest_layer(etf_printer *out, const etf_slowest_layer *slowest) {
  if (!slowest->name.data)
    return;
  etf_print_heading(out, "slowest layer");
  etf_print_text(out, slowest->name);
  etf_printf(out, ": %s of its own, %.1f%% of a run\n", ETF_TIME(slowest->us), slowest->percent);
}

void etf_print_summary(etf_printer *out, const etf_report *report, const etf_summary *summary) {
  print_latency(out, report, summary);
  print_slowest_layer(out, &summary->slowest);
  print_split(out, summary);
  print_tracer_cost(out, summary);
}
