// Events, a line each.
#include "render/views.h"

#include "events/event_rows.h"

etf_status etf_print_events(etf_printer *out, const etf_trace *trace,
                            const etf_selection *selection, etf_format format, etf_error *error) {
  if (format == ETF_FORMAT_CSV)
    etf_print_csv_header(out, etf_event_columns);
  etf_event_rows rows;
  etf_event_rows_begin(&rows, trace, selection, error);
  for (etf_event_row row; !out->error && etf_event_rows_next(&rows, &row);) {
    if (format == ETF_FORMAT_CSV)
      etf_print_csv_row(out, etf_event_columns, &row);
    else
      etf_json_row(out, NULL, etf_event_columns, &row);
  }
  return etf_event_rows_end(&rows);
}
