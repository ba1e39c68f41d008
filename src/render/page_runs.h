// The runs of the HTML report.
#ifndef ETF_RENDER_PAGE_RUNS_H
#define ETF_RENDER_PAGE_RUNS_H

#include "base/printer.h"
#include "report/report.h"

// Adds "runs" and "names" to the open JSON object.
etf_status etf_print_page_runs(etf_printer *out, const etf_report *report, etf_error *error);

#endif
