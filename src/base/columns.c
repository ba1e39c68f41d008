// Which columns a view shows.
#include "base/columns.h"

bool etf_view_next(etf_columns columns, const etf_shown *view, size_t *position,
                   etf_shown_column *shown) {
  if (!view) {
    while (*position < columns.count) {
      const etf_column *column = &columns.items[(*position)++];
      *shown = (etf_shown_column){column, column->heading, false};
      if (column->heading)
        return true;
    }
    return false;
  }
  const etf_shown *next = &view[(*position)++];
  for (size_t i = 0; next->key && i < columns.count; i++) {
    const etf_column *column = &columns.items[i];
    *shown = (etf_shown_column){column, next->heading ? next->heading : column->heading,
                                next->as_bar, next->is_optional || next->as_bar};
    if (strcmp(column->key, next->key) == 0)
      return true;
  }
  return false;
}

void etf_print_plain_cell(etf_printer *out, const etf_column *column, const void *row) {
  if (column->type == ETF_FLAG)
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

void etf_clear_numbers(etf_columns columns, void *row) {
  for (size_t i = 0; i < columns.count; i++)
    if (etf_holds_double(columns.items[i].type))
      memcpy((char *)row + columns.items[i].offset, &(double){NAN}, sizeof(double));
}
