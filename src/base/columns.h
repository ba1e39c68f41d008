// Typed columns over an array of structs. A column is defined once, in a *_columns.c; text,
// CSV, JSON, the page and Python's frames all follow from that.
#ifndef ETF_BASE_COLUMNS_H
#define ETF_BASE_COLUMNS_H

#include "base/printer.h"

#include <math.h>

// An integer that does not apply to a row.
#define ETF_ABSENT INT64_MIN

// Ticks may need all 64 bits, so they cannot set a value aside.
typedef struct etf_ticks {
  uint64_t count;
  bool is_present;
} etf_ticks;

// A type gives the field's C type and its unit. A cell is absent if it is null, NaN or ETF_ABSENT.
typedef enum etf_column_type {
  ETF_TEXT,     // etf_text
  ETF_LITERAL,  // etf_text that holds JSON: a number, or a list of them
  ETF_BYTES,    // etf_text, shown in hexadecimal
  ETF_WORD,     // const char *
  ETF_FLAG,     // bool
  ETF_COUNT,    // int64_t
  ETF_INDEX,    // int64_t, never grouped by thousands
  ETF_SIZE,     // int64_t, in bytes
  ETF_UNSIGNED, // uint64_t
  ETF_TICKS,    // etf_ticks
  ETF_NUMBER,   // double, as all that follow
  ETF_DURATION, // in microseconds
  ETF_DURATION_CHANGE,
  ETF_PERCENT,
  ETF_PERCENT_CHANGE,
  ETF_RATIO,
  ETF_LARGE_COUNT,
  ETF_MEAN_SIZE, // in bytes
  ETF_DECIBELS,
  ETF_RATE
} etf_column_type;

static inline bool etf_holds_text(etf_column_type type) {
  return type == ETF_TEXT || type == ETF_LITERAL || type == ETF_BYTES || type == ETF_WORD;
}

static inline bool etf_holds_double(etf_column_type type) {
  return type >= ETF_NUMBER;
}

typedef struct etf_column {
  size_t offset;
  const char *key;     // In CSV, JSON and Python.
  const char *heading; // For people. Null if no table shows it unasked.
  etf_column_type type;
  bool is_never_absent, fits_32_bits; // For Python, whose arrays are then smaller.
  // Optional: words the cell for a table. The table makes the text safe.
  void (*compose)(etf_printer *out, const void *row);
  const char *meaning; // For docs/json.md. Null for a key that its "Common keys" explains.
} etf_column;

// Takes the field, the key, the heading, the type and any further members by name.
#define ETF_COLUMN(row_type, field, ...) {.offset = offsetof(row_type, field), __VA_ARGS__}

typedef struct etf_columns {
  const etf_column *items;
  size_t count;
} etf_columns;

#define ETF_COLUMNS(array) {(array), sizeof(array) / sizeof *(array)}

// A view lists the columns that one table for people shows, and ends with a zeroed entry.
typedef struct etf_shown {
  const char *key;
  const char *heading; // Null for the column's own.
  bool as_bar;
  bool is_optional; // It goes if the line is too long, as a bar does.
} etf_shown;

typedef struct etf_shown_column {
  const etf_column *column;
  const char *heading;
  bool as_bar, is_optional;
} etf_shown_column;

// Gives the view's next column; `*position` starts at 0. A null view shows every column that has a
// heading.
bool etf_view_next(etf_columns columns, const etf_shown *view, size_t *position,
                   etf_shown_column *shown);

typedef struct etf_table {
  etf_columns columns;
  const void *rows;
  size_t row_bytes, row_count;
} etf_table;

#define ETF_TABLE(columns, array)                                                                  \
  ((etf_table){(columns), (array).items, sizeof *(array).items, (array).count})

static inline const void *etf_table_row(etf_table table, size_t index) {
  return (const char *)table.rows + index * table.row_bytes;
}

#define ETF_CELL(type, column, row)                                                                \
  (*(type const *)(const void *)((const char *)(row) + (column)->offset))

static inline bool etf_cell_is_absent(const etf_column *column, const void *row) {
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
  case ETF_TICKS:
    return !ETF_CELL(etf_ticks, column, row).is_present;
  case ETF_COUNT:
  case ETF_INDEX:
  case ETF_SIZE:
    return ETF_CELL(int64_t, column, row) == ETF_ABSENT;
  default:
    return isnan(ETF_CELL(double, column, row));
  }
}

// A cell that is present and holds no text, as CSV and JSON both spell it.
void etf_print_plain_cell(etf_printer *out, const etf_column *column, const void *row);

// Makes each of the row's doubles absent.
void etf_clear_numbers(etf_columns columns, void *row);

// For any column that holds text.
static inline etf_text etf_cell_text(const etf_column *column, const void *row) {
  if (column->type == ETF_WORD)
    return etf_text_of(ETF_CELL(const char *, column, row));
  return ETF_CELL(etf_text, column, row);
}

#endif
