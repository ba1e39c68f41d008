// Finding a column.
#include "base/columns.h"

const etf_column *etf_column_named(etf_columns columns, const char *key) {
  for (size_t i = 0; i < columns.count; i++)
    if (strcmp(columns.items[i].key, key) == 0)
      return &columns.items[i];
  return NULL;
}
