// Rows as one array a column, the way that NumPy, pandas and Arrow hold them.
#ifndef ETF_RENDER_ARRAYS_H
#define ETF_RENDER_ARRAYS_H

#include "base/columns.h"

// A JSON list with each column's "key", NumPy "dtype" and "nullable". Text is held as codes.
void etf_print_array_types(etf_printer *out, etf_columns columns);

// The caller's arrays for one column, with room for every row. `absent` starts out zeroed.
// An absent int32 is also -1, and absent text only that.
typedef struct etf_column_arrays {
  void *values;
  bool *absent;
} etf_column_arrays;

typedef struct etf_array_filler {
  etf_columns columns;
  const etf_column_arrays *arrays;
  struct etf_text_coder *coders; // By column.
  size_t row_count;
} etf_array_filler;

// End the filler whatever these return.
etf_status etf_array_filler_begin(etf_array_filler *filler, etf_columns columns,
                                  const etf_column_arrays *arrays);
etf_status etf_array_filler_add(etf_array_filler *filler, const void *row);

// Prints a JSON object with, by each text column's key, the texts that its codes stand for.
void etf_array_filler_end(etf_array_filler *filler, etf_printer *out);

#endif
