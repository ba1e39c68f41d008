// The self-contained HTML report.
#ifndef ETF_RENDER_PAGE_H
#define ETF_RENDER_PAGE_H

#include "analyze/diff.h"
#include "base/printer.h"

typedef struct etf_page {
  etf_text titles[2];
  const etf_rows *modules[2];   // May be null.
  const etf_report *reports[2]; // By operator, with all rows. The second may be null.
  const etf_diff *diff;         // Null without a second.
} etf_page;

etf_status etf_print_page(etf_printer *out, const etf_page *page, etf_error *error);

#endif
