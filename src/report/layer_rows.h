// The rows of a report by module, source line or module type.
#ifndef ETF_REPORT_LAYER_ROWS_H
#define ETF_REPORT_LAYER_ROWS_H

#include "report/report.h"

// It starts zeroed, but for the walk that the spans come from.
typedef struct etf_layer_rows {
  const etf_runs *runs;
  etf_dictionary places, names, modules, members;
  ETF_ARRAY(uint32_t) row_of_place, row_of_name;
  etf_printer path;
} etf_layer_rows;

// The row that a span's own time goes to, which is added if need be, with the modules around it.
// `is_overhead` is for a delegate's time outside its events. ETF_NONE when memory runs out.
uint32_t etf_layer_row(etf_layer_rows *rows, etf_report *report, uint32_t group, etf_place place,
                       bool is_overhead);
void etf_layer_rows_free(etf_layer_rows *rows);

#endif
