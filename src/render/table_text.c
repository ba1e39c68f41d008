// Tables for people, in a terminal or in Markdown.
#include "render/table.h"

#include "base/dictionary.h"
#include "base/error.h"
#include "format/bytes.h"
#include "os/command.h"

#include <errno.h>
#include <math.h>

enum { WIDEST_CELL = 200, GAP = 2, NARROWEST_TEXT = 24, BAR_COLUMNS = 10, MAX_COLUMNS = 32 };

size_t etf_columns_of(etf_text text) {
  size_t columns = 0;
  while (text.size_bytes)
    columns += etf_command_columns_of(etf_text_take_character(&text));
  return columns;
}

// Its longest start that takes no more than `columns`.
static etf_text start_within(etf_text text, size_t columns) {
  etf_text rest = text, kept = {text.data, 0};
  for (size_t used = 0; rest.size_bytes && (used += etf_command_columns_of(
                                                etf_text_take_character(&rest))) <= columns;)
    kept.size_bytes = (size_t)(rest.data - text.data);
  return kept;
}

static void print_bar(etf_printer *out, double percent) {
  static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  long length = lrint(fmin(fmax(percent, 0), 100) / 100 * (double)(BAR_COLUMNS * 8));
  for (; length >= 8; length -= 8)
    etf_print(out, "█");
  etf_print(out, eighths[length]);
}

static void print_real(etf_printer *out, etf_column_type type, double number) {
  if (type == ETF_PERCENT || type == ETF_PERCENT_CHANGE)
    etf_printf(out, type == ETF_PERCENT ? "%.1f%%" : "%+.1f%%", number);
  else if (type == ETF_DECIBELS)
    etf_print(out, ETF_IN_DECIBELS(number));
  else if (type == ETF_RATIO)
    etf_printf(out, "%.2fx", number);
  else if (type == ETF_LARGE_COUNT)
    etf_print(out, ETF_SCALED(number, 1000, "", " k", " M", " G", " T"));
  else if (type == ETF_MEAN_SIZE)
    etf_print(out, ETF_SIZED(number));
  else if (type == ETF_RATE)
    etf_printf(out, ETF_RATE_FORMAT(number), number);
  else if (type == ETF_NUMBER && number >= 0 && number < 1e15 && number == rint(number))
    etf_print(out, ETF_GROUPED(number));
  else if (type == ETF_NUMBER)
    etf_printf(out, "%.4g", number);
  else
    etf_printf(out, "%s%s", type == ETF_DURATION_CHANGE && number > 0 ? "+" : "", ETF_TIME(number));
}

typedef struct laid_out {
  const etf_column *column;
  const char *heading;
  bool as_bar, is_optional;
  size_t narrowest; // At which its cells can still be told apart.
  size_t width;     // 0 hides a column whose cells are all absent.
} laid_out;

typedef struct layout {
  etf_table table;
  laid_out columns[MAX_COLUMNS];
  size_t count;
  etf_printer composed, cell, cut;
} layout;

static void print_cell(layout *l, const laid_out *shown, const void *row) {
  const etf_column *column = shown->column;
  etf_printer *out = &l->cell;
  if (column->compose) {
    l->composed.bytes.count = 0;
    column->compose(&l->composed, row);
    etf_print_text(out, etf_printed(&l->composed));
  } else if (etf_cell_is_absent(column, row)) {
    return;
  } else if (shown->as_bar) {
    print_bar(out, ETF_CELL(double, column, row));
  } else if (etf_holds_text(column->type)) {
    etf_print_text(out, etf_cell_text(column, row));
  } else if (etf_holds_double(column->type)) {
    print_real(out, column->type, ETF_CELL(double, column, row));
  } else if (column->type == ETF_FLAG) {
    etf_print(out, ETF_CELL(bool, column, row) ? "yes" : "no");
  } else if (column->type == ETF_SIZE) {
    etf_print(out, ETF_SIZED(ETF_CELL(int64_t, column, row)));
  } else if (column->type == ETF_INDEX) {
    etf_print_signed(out, ETF_CELL(int64_t, column, row));
  } else {
    etf_print(out, ETF_GROUPED(ETF_CELL(uint64_t, column, row)));
  }
}

// The text lasts until the next call. A null row stands for the header.
static etf_text format_cell(layout *l, const laid_out *shown, const void *row) {
  if (!row)
    return etf_text_of(shown->heading);
  l->cell.bytes.count = 0;
  print_cell(l, shown, row);
  return etf_printed(&l->cell);
}

static void choose_columns(layout *l, const etf_shown *view) {
  etf_shown_column next;
  for (size_t position = 0;
       l->count < MAX_COLUMNS && etf_view_next(l->table.columns, view, &position, &next);)
    l->columns[l->count++] = (laid_out){next.column, next.heading, next.as_bar, next.is_optional};
}

// Names differ at their ends as often as at their starts, so the middle goes. The text lasts until
// the next call.
static etf_text cut_to(layout *l, etf_text text, size_t width) {
  const size_t columns = etf_columns_of(text);
  if (columns <= width)
    return text;
  const etf_text head = start_within(text, width / 2);
  const size_t room = width - 1 - etf_columns_of(head);
  etf_text tail = etf_text_from(text, start_within(text, columns - room).size_bytes);
  while (etf_columns_of(tail) > room)
    etf_text_take_character(&tail);
  l->cut.bytes.count = 0;
  etf_print_bytes(&l->cut, head.data, head.size_bytes);
  etf_print(&l->cut, "…");
  etf_print_bytes(&l->cut, tail.data, tail.size_bytes);
  return etf_printed(&l->cut);
}

static size_t count_different(layout *l, const laid_out *shown, size_t width) {
  etf_dictionary cells = {0};
  for (size_t i = 0; i < l->table.row_count; i++)
    if (etf_dictionary_add(&cells, cut_to(l, format_cell(l, shown, etf_table_row(l->table, i)),
                                          width)) == ETF_NONE)
      l->cut.error = ENOMEM;
  const size_t count = cells.keys.count;
  etf_dictionary_free(&cells);
  return count;
}

static laid_out *widest_text(layout *l) {
  laid_out *widest = NULL;
  for (laid_out *shown = l->columns; shown != l->columns + l->count; shown++)
    if (shown->width > shown->narrowest && (!widest || shown->width > widest->width))
      widest = shown;
  return widest;
}

// A line that wraps is better than rows that read the same; and if it must wrap, nothing is cut.
static void narrow(layout *l, size_t excess) {
  size_t spare = 0;
  for (laid_out *shown = l->columns; shown != l->columns + l->count; shown++) {
    const bool is_text = shown->column->type == ETF_TEXT || shown->column->type == ETF_LITERAL;
    const size_t different =
        is_text && shown->width > NARROWEST_TEXT ? count_different(l, shown, shown->width) : 0;
    shown->narrowest = shown->width;
    while (different && shown->narrowest > ETF_MAX(NARROWEST_TEXT, strlen(shown->heading)) &&
           shown->width - shown->narrowest < excess &&
           count_different(l, shown, shown->narrowest - 1) == different)
      shown->narrowest--;
    spare += shown->width - shown->narrowest;
  }
  for (laid_out *widest; excess && spare >= excess && (widest = widest_text(l)); excess--)
    widest->width--;
}

static void choose_widths(layout *l, size_t line_columns) {
  size_t total = 0;
  for (laid_out *shown = l->columns; shown != l->columns + l->count; shown++) {
    for (size_t i = 0; i < l->table.row_count; i++) {
      size_t width = etf_columns_of(format_cell(l, shown, etf_table_row(l->table, i)));
      shown->width = ETF_MAX(shown->width, ETF_MIN(width, WIDEST_CELL));
    }
    if (shown->width)
      shown->width = ETF_MAX(shown->width, strlen(shown->heading));
    total += shown->width && !shown->is_optional ? shown->width + GAP : 0;
  }
  for (laid_out *shown = l->columns; line_columns && shown != l->columns + l->count; shown++) {
    if (shown->is_optional && total + shown->width > line_columns)
      shown->width = 0;
    total += shown->width && shown->is_optional ? shown->width + GAP : 0;
  }
  if (line_columns && total > line_columns + GAP)
    narrow(l, total - line_columns - GAP);
}

static bool is_on_the_left(const laid_out *shown) {
  return etf_holds_text(shown->column->type) || shown->column->type == ETF_FLAG || shown->as_bar;
}

static void print_markdown_line(etf_printer *out, layout *l, const void *row) {
  for (const laid_out *shown = l->columns; shown != l->columns + l->count; shown++) {
    if (!shown->width)
      continue;
    etf_text text = cut_to(l, format_cell(l, shown, row), shown->width);
    etf_print(out, "| ");
    for (; etf_text_starts_with(text, "  "); text = etf_text_from(text, 2))
      etf_print(out, "&emsp;");
    if (row && etf_holds_text(shown->column->type) && shown->column->type != ETF_WORD)
      etf_print_code_span(out, text, true);
    else
      etf_print_bytes(out, text.data, text.size_bytes);
    etf_print(out, " ");
  }
  etf_print(out, "|\n");
}

static void print_markdown(etf_printer *out, layout *l) {
  print_markdown_line(out, l, NULL);
  for (const laid_out *shown = l->columns; shown != l->columns + l->count; shown++)
    if (shown->width)
      etf_print(out, is_on_the_left(shown) ? "|---" : "|--:");
  etf_print(out, "|\n");
  for (size_t i = 0; i < l->table.row_count && !out->error; i++)
    print_markdown_line(out, l, etf_table_row(l->table, i));
}

static void print_line(etf_printer *out, layout *l, const void *row) {
  size_t spaces = 0; // Held back, so that no line ends in any.
  for (const laid_out *shown = l->columns; shown != l->columns + l->count; shown++) {
    if (!shown->width)
      continue;
    const bool on_the_left = is_on_the_left(shown);
    const etf_text text = cut_to(l, format_cell(l, shown, row), shown->width);
    size_t padding = shown->width - ETF_MIN(shown->width, etf_columns_of(text));
    spaces += on_the_left ? 0 : padding;
    if (text.size_bytes) {
      etf_printf(out, "%*s", (int)spaces, "");
      etf_print_bytes(out, text.data, text.size_bytes);
      spaces = 0;
    }
    spaces += GAP + (on_the_left ? padding : 0);
  }
}

static void print_aligned(etf_printer *out, layout *l) {
  etf_print_style(out, ETF_BOLD);
  print_line(out, l, NULL);
  etf_print_style(out, ETF_PLAIN);
  for (size_t i = 0; i < l->table.row_count && !out->error; i++) {
    etf_print(out, "\n");
    print_line(out, l, etf_table_row(l->table, i));
  }
  etf_print(out, "\n");
}

void etf_print_table(etf_printer *out, etf_table table, const etf_shown *view) {
  layout l = {.table = table};
  choose_columns(&l, view);
  choose_widths(&l, out->markdown ? 0 : out->columns);
  if (out->markdown)
    print_markdown(out, &l);
  else
    print_aligned(out, &l);
  etf_print_release(&l.composed, out);
  etf_print_release(&l.cell, out);
  etf_print_release(&l.cut, out);
}
