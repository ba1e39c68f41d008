// Tables for programs: CSV and JSON.
#include "render/table.h"

#include "runs/runs.h"

#include <math.h>

bool etf_cell_is_absent(const etf_column *column, const void *row) {
  switch (column->type) {
  case ETF_TEXT:
  case ETF_LITERAL:
  case ETF_BYTES:
    return !ETF_CELL(etf_text, column, row).data;
  case ETF_WORD:
    return !ETF_CELL(const char *, column, row);
  case ETF_FLAG:
  case ETF_UNSIGNED:
    return false;
  case ETF_COUNT:
  case ETF_INDEX:
    return ETF_CELL(int64_t, column, row) == ETF_ABSENT;
  default:
    return isnan(ETF_CELL(double, column, row));
  }
}

static void print_text_cell(etf_printer *out, const etf_column *column, const void *row,
                            bool json) {
  etf_text text = column->type == ETF_WORD ? etf_text_of(ETF_CELL(const char *, column, row))
                                           : ETF_CELL(etf_text, column, row);
  if (column->type == ETF_BYTES) {
    etf_print(out, json ? "\"" : "");
    etf_print_hex(out, text);
    etf_print(out, json ? "\"" : "");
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
      (json && column->type >= ETF_NUMBER && isinf(ETF_CELL(double, column, row))))
    etf_print(out, json ? "null" : "");
  else if (column->type <= ETF_WORD)
    print_text_cell(out, column, row, json);
  else if (column->type == ETF_FLAG)
    etf_print(out, ETF_CELL(bool, column, row) ? "true" : "false");
  else if (column->type == ETF_UNSIGNED)
    etf_print_unsigned(out, ETF_CELL(uint64_t, column, row));
  else if (column->type < ETF_NUMBER)
    etf_print_signed(out, ETF_CELL(int64_t, column, row));
  else
    etf_print_number(out, ETF_CELL(double, column, row));
}

// A null row stands for the header.
void etf_print_csv_row(etf_printer *out, etf_columns columns, const void *row) {
  const char *separator = "";
  for (const etf_column *column = columns.items; column != columns.items + columns.count;
       column++) {
    if (!column->key)
      continue;
    etf_print(out, separator);
    if (row)
      print_cell(out, column, row, false);
    else
      etf_print(out, column->key);
    separator = ",";
  }
  etf_print(out, "\n");
}

void etf_print_csv_header(etf_printer *out, etf_columns columns) {
  etf_print_csv_row(out, columns, NULL);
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
  const char *separator = "\"";
  for (const etf_column *column = columns.items; column != columns.items + columns.count;
       column++) {
    if (!column->key)
      continue;
    etf_print(out, separator);
    etf_print(out, column->key);
    etf_print(out, "\": ");
    print_cell(out, column, row, true);
    separator = ", \"";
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
