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
    *shown =
        (etf_shown_column){column, next->heading ? next->heading : column->heading, next->as_bar};
    if (strcmp(column->key, next->key) == 0)
      return true;
  }
  return false;
}
