// The parts of the outermost value, and the rows of its tables, each start a line.
#include "render/json.h"

static void begin_member(etf_printer *out, const char *key, bool starts_line) {
  if (out->json.has_member)
    etf_print(out, starts_line || out->json.is_compact ? "," : ", ");
  out->json.has_member = true;
  if (starts_line)
    etf_print(out, "\n");
  if (!key)
    return;
  etf_print(out, "\"");
  etf_print(out, key);
  etf_print(out, out->json.is_compact ? "\":" : "\": ");
}

void etf_json_key(etf_printer *out, const char *key) {
  begin_member(out, key, false);
}

void etf_json_open(etf_printer *out, const char *key, char bracket) {
  begin_member(out, key, out->json.depth == 1 || (out->json.depth == 2 && !key));
  etf_print_bytes(out, &bracket, 1);
  out->json.depth++;
  out->json.has_member = false;
}

void etf_json_close(etf_printer *out, char bracket) {
  etf_print_bytes(out, &bracket, 1);
  out->json.has_member = --out->json.depth > 0;
  if (!out->json.depth)
    etf_print(out, "\n");
}

// False, with null printed, unless there is a value to follow.
static bool begin_value(etf_printer *out, const char *key, bool is_present) {
  etf_json_key(out, key);
  if (!is_present)
    etf_print(out, "null");
  return is_present;
}

void etf_json_text(etf_printer *out, const char *key, etf_text text) {
  if (begin_value(out, key, text.data))
    etf_print_json_text(out, text);
}

void etf_json_word(etf_printer *out, const char *key, const char *word) {
  etf_json_text(out, key, etf_text_of(word));
}

void etf_json_number(etf_printer *out, const char *key, double number) {
  if (begin_value(out, key, isfinite(number)))
    etf_print_number(out, number);
}

void etf_json_count(etf_printer *out, const char *key, int64_t count) {
  if (begin_value(out, key, count != ETF_ABSENT))
    etf_print_signed(out, count);
}

void etf_json_flag(etf_printer *out, const char *key, bool flag) {
  etf_json_key(out, key);
  etf_print(out, flag ? "true" : "false");
}

static void print_cell(etf_printer *out, const etf_column *column, const void *row) {
  if (etf_holds_double(column->type)) {
    etf_json_number(out, column->key, ETF_CELL(double, column, row));
  } else if (!begin_value(out, column->key, !etf_cell_is_absent(column, row))) {
    return;
  } else if (!etf_holds_text(column->type)) {
    etf_print_plain_cell(out, column, row);
  } else if (column->type == ETF_BYTES) {
    etf_print_json_hex(out, etf_cell_text(column, row));
  } else if (column->type == ETF_LITERAL) {
    etf_print_bytes(out, etf_cell_text(column, row).data, etf_cell_text(column, row).size_bytes);
  } else {
    etf_print_json_text(out, etf_cell_text(column, row));
  }
}

void etf_json_cells(etf_printer *out, etf_columns columns, const void *row) {
  for (size_t i = 0; i < columns.count; i++)
    print_cell(out, &columns.items[i], row);
}

void etf_json_row(etf_printer *out, const char *key, etf_columns columns, const void *row) {
  if (!row) {
    begin_value(out, key, false);
    return;
  }
  etf_json_open(out, key, '{');
  etf_json_cells(out, columns, row);
  etf_json_close(out, '}');
}

void etf_json_table(etf_printer *out, const char *key, etf_table table) {
  etf_json_open(out, key, '[');
  for (size_t i = 0; i < table.row_count && !out->error; i++)
    etf_json_row(out, NULL, table.columns, etf_table_row(table, i));
  etf_json_close(out, ']');
}
