// Typed columns over an array of structs: one description feeds the table, CSV and JSON.
#ifndef ETF_RENDER_TABLE_H
#define ETF_RENDER_TABLE_H

#include "base/printer.h"

typedef enum etf_format { ETF_FORMAT_TABLE, ETF_FORMAT_CSV, ETF_FORMAT_JSON } etf_format;

// A cell is absent if it is null, NaN or ETF_ABSENT.
typedef enum etf_column_type {
  ETF_TEXT,     // etf_text
  ETF_LITERAL,  // etf_text that holds JSON: a number, or a list of them
  ETF_BYTES,    // etf_text, shown in hexadecimal
  ETF_WORD,     // const char *
  ETF_FLAG,     // bool
  ETF_COUNT,    // int64_t
  ETF_INDEX,    // int64_t, never grouped by thousands
  ETF_UNSIGNED, // uint64_t
  ETF_NUMBER,   // double, as all that follow
  ETF_DURATION, // in microseconds
  ETF_DURATION_CHANGE,
  ETF_PERCENT,
  ETF_PERCENT_CHANGE,
  ETF_BAR // a percentage, drawn
} etf_column_type;

typedef struct etf_column {
  const char *key;   // In CSV and JSON; null to leave it out there.
  const char *title; // In a table; null to leave it out there, as when all its cells are absent.
  etf_column_type type;
  size_t offset;
  void (*print)(etf_printer *out, const void *row); // Optional: prints a table's cell instead.
} etf_column;

typedef struct etf_columns {
  const etf_column *items;
  size_t count;
} etf_columns;

typedef struct etf_table {
  etf_columns columns;
  const void *rows;
  size_t row_bytes, row_count;
} etf_table;

#define ETF_COLUMN(row_type, field, key, title, type)                                              \
  {key, title, type, offsetof(row_type, field), NULL}
#define ETF_COLUMNS(array) ((etf_columns){(array), sizeof(array) / sizeof *(array)})
#define ETF_TABLE(columns, array)                                                                  \
  ((etf_table){ETF_COLUMNS(columns), (array).items, sizeof *(array).items, (array).count})

// Aligned, and within 100 columns where cutting long names can make it so.
void etf_print_table(etf_printer *out, etf_table table);

void etf_print_csv_header(etf_printer *out, etf_columns columns);
void etf_print_csv_row(etf_printer *out, etf_columns columns, const void *row);
void etf_print_csv_rows(etf_printer *out, etf_table table);
void etf_print_csv(etf_printer *out, etf_table table);

void etf_print_json_fields(etf_printer *out, etf_columns columns, const void *row);
void etf_print_json_object(etf_printer *out, etf_columns columns, const void *row);
void etf_print_json_array(etf_printer *out, etf_table table);

// Any of the three; in JSON, an object with the key "rows".
void etf_print_rows(etf_printer *out, etf_table table, etf_format format);

// For the two files that implement the above.
bool etf_cell_is_absent(const etf_column *column, const void *row);
#define ETF_CELL(type, column, row)                                                                \
  (*(type const *)(const void *)((const char *)(row) + (column)->offset))

static inline const void *etf_table_row(etf_table table, size_t index) {
  return (const char *)table.rows + index * table.row_bytes;
}

#endif
