// Tables for people.
#include "render/table.h"

#include "base/error.h"
#include "format/bytes.h"

#include <math.h>
#include <stdlib.h>

enum { LINE_COLUMNS = 100, GAP = 2, NARROWEST_TEXT = 16, BAR_COLUMNS = 20, MAX_COLUMNS = 32 };

static void print_bar(etf_printer *out, double percent) {
  static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  long length = lrint(fmin(fmax(percent, 0), 100) / 100 * (double)(BAR_COLUMNS * 8));
  for (; length >= 8; length -= 8)
    etf_print(out, "█");
  etf_print(out, eighths[length]);
}

static void print_real(etf_printer *out, etf_column_type type, double number) {
  if (type == ETF_BAR)
    print_bar(out, number);
  else if (type == ETF_PERCENT || type == ETF_PERCENT_CHANGE)
    etf_printf(out, type == ETF_PERCENT ? "%.1f%%" : "%+.1f%%", number);
  else if (type == ETF_NUMBER && number >= 0 && number < 1e15 && number == rint(number))
    etf_print(out, ETF_GROUPED(number));
  else if (type == ETF_NUMBER)
    etf_printf(out, "%.4g", number);
  else {
    etf_print(out, type == ETF_DURATION_CHANGE && number > 0 ? "+" : "");
    etf_print_duration(out, number);
  }
}

// The cell's text lasts until the next call. A null row stands for the header.
static etf_text format_cell(etf_printer *cell, const etf_column *column, const void *row) {
  cell->bytes.count = 0;
  if (!row)
    etf_print(cell, column->title);
  else if (column->print)
    column->print(cell, row);
  else if (etf_cell_is_absent(column, row))
    etf_print(cell, "");
  else if (column->type <= ETF_BYTES)
    etf_print_text(cell, ETF_CELL(etf_text, column, row));
  else if (column->type == ETF_WORD)
    etf_print(cell, ETF_CELL(const char *, column, row));
  else if (column->type == ETF_FLAG)
    etf_print(cell, ETF_CELL(bool, column, row) ? "yes" : "no");
  else if (column->type == ETF_INDEX)
    etf_print_signed(cell, ETF_CELL(int64_t, column, row));
  else if (column->type < ETF_NUMBER)
    etf_print(cell, ETF_GROUPED(ETF_CELL(uint64_t, column, row)));
  else
    print_real(cell, column->type, ETF_CELL(double, column, row));
  return (etf_text){cell->bytes.items, cell->bytes.count};
}

// A width of 0 hides the column.
static void choose_widths(etf_table table, etf_printer *cell, size_t *widths) {
  const etf_column *columns = table.columns.items;
  size_t total = 0;
  for (size_t c = 0; c < table.columns.count; c++) {
    for (size_t i = 0; columns[c].title && i < table.row_count; i++) {
      size_t width = etf_text_columns(format_cell(cell, &columns[c], etf_table_row(table, i)));
      widths[c] = ETF_MAX(widths[c], ETF_MIN(width, LINE_COLUMNS));
    }
    if (widths[c] && columns[c].title)
      widths[c] = ETF_MAX(widths[c], strlen(columns[c].title));
    total += widths[c] ? widths[c] + GAP : 0;
  }
  for (; total > LINE_COLUMNS + GAP; total--) {
    size_t widest = MAX_COLUMNS;
    for (size_t c = 0; c < table.columns.count; c++)
      if (columns[c].type <= ETF_LITERAL && widths[c] > NARROWEST_TEXT &&
          (widest == MAX_COLUMNS || widths[c] > widths[widest]))
        widest = c;
    if (widest == MAX_COLUMNS)
      break;
    widths[widest]--;
  }
}

static void print_line(etf_printer *out, etf_table table, const void *row, const size_t *widths,
                       etf_printer *cell) {
  size_t spaces = 0;
  for (size_t c = 0; c < table.columns.count; c++) {
    const etf_column *column = &table.columns.items[c];
    if (!widths[c])
      continue;
    etf_text text = format_cell(cell, column, row);
    bool is_cut = etf_text_columns(text) > widths[c],
         on_the_left = column->type <= ETF_FLAG || column->type == ETF_BAR;
    if (is_cut)
      text = etf_text_cut(text, widths[c] - 1);
    size_t padding = widths[c] - etf_text_columns(text) - is_cut;
    spaces += on_the_left ? 0 : padding;
    if (text.size_bytes) {
      etf_printf(out, "%*s", (int)spaces, "");
      etf_print_bytes(out, text.data, text.size_bytes);
      etf_print(out, is_cut ? "…" : "");
      spaces = 0;
    }
    spaces += GAP + (on_the_left ? padding : 0);
  }
}

void etf_print_table(etf_printer *out, etf_table table) {
  size_t widths[MAX_COLUMNS] = {0};
  etf_printer cell = {0};
  table.columns.count = ETF_MIN(table.columns.count, MAX_COLUMNS);
  choose_widths(table, &cell, widths);
  etf_print_style(out, ETF_BOLD);
  print_line(out, table, NULL, widths, &cell);
  etf_print_style(out, ETF_PLAIN);
  for (size_t i = 0; i < table.row_count && !out->error; i++) {
    etf_print(out, "\n");
    print_line(out, table, etf_table_row(table, i), widths, &cell);
  }
  etf_print(out, "\n");
  out->error = out->error ? out->error : cell.error;
  free(cell.bytes.items);
}
