// A table in the format that was asked for.
#include "render/table.h"

void etf_print_rows(etf_printer *out, etf_table table, etf_format format) {
  if (format == ETF_FORMAT_TABLE) {
    etf_print_table(out, table, NULL);
  } else if (format == ETF_FORMAT_CSV) {
    etf_print_csv(out, table);
  } else {
    etf_json_open(out, NULL, '{');
    etf_json_table(out, "rows", table);
    etf_json_close(out, '}');
  }
}
