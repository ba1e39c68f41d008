// Tables as CSV.
#include "render/table.h"

static void print_cell(etf_printer *out, const etf_column *column, const void *row) {
  if (etf_cell_is_absent(column, row))
    return;
  if (column->type == ETF_BYTES)
    etf_print_hex(out, etf_cell_text(column, row));
  else if (etf_holds_text(column->type))
    etf_print_csv_text(out, etf_cell_text(column, row));
  else
    etf_print_plain_cell(out, column, row);
}

void etf_print_csv_header(etf_printer *out, etf_columns columns) {
  for (size_t i = 0; i < columns.count; i++) {
    etf_print(out, i ? "," : "");
    etf_print(out, columns.items[i].key);
  }
  etf_print(out, "\n");
}

void etf_print_csv_row(etf_printer *out, etf_columns columns, const void *row) {
  for (size_t i = 0; i < columns.count; i++) {
    etf_print(out, i ? "," : "");
    print_cell(out, &columns.items[i], row);
  }
  etf_print(out, "\n");
}

void etf_print_csv_rows(etf_printer *out, etf_table table) {
  for (size_t i = 0; i < table.row_count && !out->error; i++)
    etf_print_csv_row(out, table.columns, etf_table_row(table, i));
}

void etf_print_csv(etf_printer *out, etf_table table) {
  etf_print_csv_header(out, table.columns);
  etf_print_csv_rows(out, table);
}
