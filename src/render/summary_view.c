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
}

static void print_split(etf_printer *out, const etf_summary *summary) {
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
}

void etf_print_summary(etf_printer *out, const etf_report *report, const etf_summary *summary) {
  print_latency(out, report, summary);
  print_split(out, summary);
  print_tracer_cost(out, summary);
}
