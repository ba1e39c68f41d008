// The self-contained HTML report.
#ifndef ETF_RENDER_PAGE_H
#define ETF_RENDER_PAGE_H

#include "base/printer.h"
#include "diff/comparison.h"

typedef struct etf_page {
  etf_side sides[2];                      // Without a second trace, there is no diff.
  double peak_gflop_per_s, peak_gb_per_s; // As in etf_report_options.
} etf_page;

etf_status etf_print_page(etf_printer *out, const etf_page *page, etf_error *error);

#endif
