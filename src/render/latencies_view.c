// Latencies that were timed by the wall clock, as measure/run_timing.h has recorded them.
#include "render/views.h"

void etf_print_latencies(etf_printer *out, const etf_report *report) {
  const etf_summary *baseline = NULL;
  for (const etf_summary *one = report->labels.items; one != ETF_END_OF(report->labels); one++) {
    const etf_text title = one->group.method;
    if (!baseline || !etf_text_same(title, baseline->group.method))
      baseline = one;
    if (one == baseline && title.size_bytes) {
      etf_print_section(out, "", title);
      etf_print(out, "\n");
    }
    etf_print_heading(out, one->group.label.data);
    etf_printf(out, "p50 %s   p90 %s", ETF_TIME(one->latency.us.p50),
               ETF_TIME(one->latency.us.p90));
    if (one != baseline)
      etf_printf(out, "   %+.1f%%", 100 * (one->latency.us.p50 / baseline->latency.us.p50 - 1));
    etf_print(out, "\n");
  }
}
