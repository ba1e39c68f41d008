// Tables for programs: CSV and JSON.
#include "render/table.h"

#include <math.h>

static void print_text_cell(etf_printer *out, const etf_column *column, const void *row,
                            bool json) {
  const etf_text text = etf_cell_text(column, row);
  if (column->type == ETF_BYTES && json) {
    etf_print_json_hex(out, text);
  } else if (column->type == ETF_BYTES) {
    etf_print_hex(out, text);
  } else if (!json) {
    etf_print_csv_text(out, text);
  } else if (column->type == ETF_LITERAL) {
    etf_print_bytes(out, text.data, text.size_bytes);
  } else {
    etf_print_json_text(out, text);
  }
}

static void print_cell(etf_printer *out, const etf_column *column, const void *row, bool json) {
  // JSON has no infinity.
  if (etf_cell_is_absent(column, row) ||
      (json && etf_holds_double(column->type) && isinf(ETF_CELL(double, column, row))))
    etf_print(out, json ? "null" : "");
  else if (etf_holds_text(column->type))
    print_text_cell(out, column, row, json);
  else if (column->type == ETF_FLAG)
    etf_print(out, ETF_CELL(bool, column, row) ? "true" : "false");
  else if (column->type == ETF_UNSIGNED)
    etf_print_unsigned(out, ETF_CELL(uint64_t, column, row));
  else if (column->type == ETF_TICKS)
    etf_print_unsigned(out, ETF_CELL(etf_ticks, column, row).count);
  else if (etf_holds_double(column->type))
    etf_print_number(out, ETF_CELL(double, column, row));
  else
    etf_print_signed(out, ETF_CELL(int64_t, column, row));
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
    print_cell(out, &columns.items[i], row, false);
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

void etf_print_json_fields(etf_printer *out, etf_columns columns, const void *row) {
  for (size_t i = 0; i < columns.count; i++) {
    etf_print(out, i ? ", \"" : "\"");
    etf_print(out, columns.items[i].key);
    etf_print(out, "\": ");
    print_cell(out, &columns.items[i], row, true);
  }
}

void etf_print_json_object(etf_printer *out, etf_columns columns, const void *row) {
  etf_print(out, "{");
  etf_print_json_fields(out, columns, row);
  etf_print(out, "}");
}

void etf_print_json_array(etf_printer *out, etf_table table) {
  etf_print(out, "[");
  for (size_t i = 0; i < table.row_count && !out->error; i++) {
    etf_print(out, i ? ",\n  " : "\n  ");
    etf_print_json_object(out, table.columns, etf_table_row(table, i));
  }
  etf_print(out, "]");
}
