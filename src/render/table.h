// Tables as text, CSV and JSON.
#ifndef ETF_RENDER_TABLE_H
#define ETF_RENDER_TABLE_H

#include "render/json.h"

typedef enum etf_format {
  ETF_FORMAT_TABLE,
  ETF_FORMAT_CSV,
  ETF_FORMAT_JSON,
  ETF_FORMAT_MARKDOWN
} etf_format;

static inline bool etf_is_for_people(etf_format format) {
  return format == ETF_FORMAT_TABLE || format == ETF_FORMAT_MARKDOWN;
}

// The columns that valid, printable text takes in a terminal, under a UTF-8 locale.
size_t etf_columns_of(etf_text text);

// Aligned, and within the printer's columns where dropping optional columns and cutting long names
// can make it so. A null view shows every column that has a heading.
void etf_print_table(etf_printer *out, etf_table table, const etf_shown *view);

void etf_print_csv_header(etf_printer *out, etf_columns columns);
void etf_print_csv_row(etf_printer *out, etf_columns columns, const void *row);
void etf_print_csv_rows(etf_printer *out, etf_table table);
void etf_print_csv(etf_printer *out, etf_table table);

// Any of the three; in JSON, an object with the key "rows".
void etf_print_rows(etf_printer *out, etf_table table, etf_format format);

#endif
