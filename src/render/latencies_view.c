// Latencies that were timed without a dump.
#include "render/views.h"

void etf_print_latencies(etf_printer *out, const char *const *names, etf_samples *latencies_us,
                         size_t count) {
  double baseline_us = 0;
  for (size_t i = 0; i < count && latencies_us[i].count; i++) {
    const etf_distribution latency = etf_distribution_of(&latencies_us[i]);
    etf_print_heading(out, names[i]);
    etf_print(out, "p50 ");
    etf_print_duration(out, latency.p50);
    etf_print(out, "   p90 ");
    etf_print_duration(out, latency.p90);
    if (baseline_us > 0)
      etf_printf(out, "   %+.1f%%", 100 * (latency.p50 / baseline_us - 1));
    etf_print(out, "\n");
    if (i == 0)
      baseline_us = latency.p50;
  }
}
