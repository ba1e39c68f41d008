// What the shares of a peak in a group's table are shares of.
#include "render/views.h"

static void print_peak(etf_printer *out, double rate, const char *unit, bool is_given,
                       const char *measured) {
  if (isnan(rate)) {
    etf_printf(out, "%s not known", unit);
    return;
  }
  etf_printf(out, ETF_RATE_FORMAT(rate), rate);
  etf_printf(out, " %s %s", unit, is_given ? "as given" : measured);
}

void etf_print_peaks(etf_printer *out, const etf_report *report, const etf_summary *group) {
  etf_printer line = etf_begin_line(out);
  if (isnan(group->peak_gflop_per_s) && isnan(group->peak_gb_per_s)) {
    etf_print(&line, "not known; use `run --peaks`, or pass --peak-gflops and --peak-bandwidth");
  } else {
    print_peak(&line, group->peak_gflop_per_s, "GFLOP/s", report->options.peak_gflop_per_s > 0,
               "in float32");
    etf_print(&line, ", ");
    print_peak(&line, group->peak_gb_per_s, "GB/s", report->options.peak_gb_per_s > 0,
               "from memory, and more from the caches");
  }
  etf_end_line(out, "peaks", &line);
}
