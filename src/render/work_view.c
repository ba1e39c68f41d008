// What the shares of a peak in a group's table are shares of.
#include "render/views.h"

bool etf_shows_work(const etf_report *report) {
  const etf_report_options *options = &report->options;
  const bool has_peaks = etf_trace_peaks_count(report->trace) || options->peak_gflop_per_s > 0 ||
                         options->peak_gb_per_s > 0;
  bool has_flops = false;
  for (size_t i = 0; has_peaks && !has_flops && i < report->rows.count; i++)
    has_flops = report->rows.items[i].work.flops > 0;
  return options->shows_work || has_flops;
}

static void print_peak(etf_printer *out, double rate, const char *unit, bool is_given,
                       const char *measured) {
  if (isnan(rate)) {
    etf_printf(out, "%s not known", unit);
    return;
  }
  etf_print_rate(out, rate);
  etf_printf(out, " %s %s", unit, is_given ? "as given" : measured);
}

void etf_print_peaks(etf_printer *out, const etf_report *report, const etf_summary *group,
                     etf_table rows) {
  if (!rows.row_count)
    return;
  etf_print_heading(out, "peaks");
  if (isnan(group->peak_gflop_per_s) && isnan(group->peak_gb_per_s)) {
    etf_print(out, "not known; use `run --peaks`, or pass --peak-gflops and --peak-bandwidth");
  } else {
    print_peak(out, group->peak_gflop_per_s, "GFLOP/s", report->options.peak_gflop_per_s > 0,
               "in float32");
    etf_print(out, ", ");
    print_peak(out, group->peak_gb_per_s, "GB/s", report->options.peak_gb_per_s > 0,
               "from memory, and more from the caches");
  }
  etf_print(out, "\n");
  bool has_own_best = false, has_bytes = false, is_above = false;
  for (size_t i = 0; i < rows.row_count; i++) {
    const etf_row *row = etf_table_row(rows, i);
    has_own_best |= row->work.peak_source && strcmp(row->work.peak_source, "run") == 0;
    is_above |= row->work.peak_percent > 110;
    has_bytes |= row->work.bytes > 0;
  }
  etf_print_note(out, has_own_best,
                 "~ is of the best such rate that was seen, which may be far below the peak");
  etf_print_note(out, is_above,
                 "above 100%, a cache helped, or the peak is too low, as on a busy machine");
  etf_print_note(out, !has_bytes,
                 "no work is known: the shapes are only bounds, or etfast has no formula");
}
