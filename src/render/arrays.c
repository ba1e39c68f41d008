// No step makes an object for a cell, so millions of rows take a fraction of a second.
#include "render/arrays.h"

#include "base/dictionary.h"
#include "render/escape.h"

#include <math.h>
#include <stdlib.h>

enum { RECENT_TEXTS = 16, BATCH_ROWS = 128 };

// Cells wait here: dozens of arrays that are filled side by side fight over the same cache lines.
typedef struct etf_column_batch {
  uint64_t cells[BATCH_ROWS];
  bool absent[BATCH_ROWS];
  etf_dictionary texts;
  uint32_t recent[RECENT_TEXTS]; // The same text comes up again and again, mostly at one address.
} etf_column_batch;

static bool takes_32_bits(const etf_column *column) {
  return etf_holds_text(column->type) || column->fits_32_bits;
}

static const char *numpy_type(const etf_column *column) {
  if (takes_32_bits(column))
    return "int32";
  if (etf_holds_double(column->type))
    return "float64";
  if (column->type == ETF_FLAG)
    return "bool";
  return column->type == ETF_UNSIGNED || column->type == ETF_TICKS ? "uint64" : "int64";
}

void etf_print_array_types(etf_printer *out, etf_columns columns) {
  for (size_t i = 0; i < columns.count; i++) {
    const etf_column *column = &columns.items[i];
    etf_printf(out, "%s{\"key\": \"%s\", \"dtype\": \"%s\", \"nullable\": %s}", i ? ", " : "[",
               column->key, numpy_type(column), column->is_never_absent ? "false" : "true");
  }
  etf_print(out, "]");
}

etf_status etf_array_filler_begin(etf_array_filler *filler, etf_columns columns,
                                  const etf_column_arrays *arrays) {
  *filler =
      (etf_array_filler){columns, arrays, calloc(columns.count, sizeof(etf_column_batch)), 0, 0};
  return filler->batches ? ETF_OK : ETF_ERROR_MEMORY;
}

static uint32_t code_of(etf_column_batch *batch, etf_text text) {
  uint32_t *recent = &batch->recent[(uintptr_t)text.data / 8 % RECENT_TEXTS];
  if (*recent >= batch->texts.keys.count || !etf_text_same(batch->texts.keys.items[*recent], text))
    *recent = etf_dictionary_add(&batch->texts, text);
  return *recent;
}

static void store_batch(etf_array_filler *filler) {
  const size_t first = filler->stored_rows, count = filler->batched_rows;
  for (size_t i = 0; count && i < filler->columns.count; i++) {
    const etf_column *column = &filler->columns.items[i];
    const etf_column_batch *batch = &filler->batches[i];
    const etf_column_arrays *to = &filler->arrays[i];
    if (takes_32_bits(column))
      for (size_t k = 0; k < count; k++)
        ((uint32_t *)to->values)[first + k] =
            batch->absent[k] ? UINT32_MAX : (uint32_t)batch->cells[k];
    else if (column->type == ETF_FLAG)
      for (size_t k = 0; k < count; k++)
        ((bool *)to->values)[first + k] = batch->cells[k];
    else
      memcpy((uint64_t *)to->values + first, batch->cells, count * sizeof *batch->cells);
    if (memchr(batch->absent, true, count))
      memcpy(to->absent + first, batch->absent, count);
  }
  filler->stored_rows += count;
  filler->batched_rows = 0;
}

etf_status etf_array_filler_add(etf_array_filler *filler, const void *row) {
  const size_t at = filler->batched_rows;
  const etf_column *column = filler->columns.items, *end = column + filler->columns.count;
  for (etf_column_batch *batch = filler->batches; column != end; column++, batch++) {
    if ((batch->absent[at] = etf_cell_is_absent(column, row)) && etf_holds_text(column->type))
      continue;
    if (column->type == ETF_FLAG)
      batch->cells[at] = ETF_CELL(bool, column, row);
    else if (!etf_holds_text(column->type))
      memcpy(&batch->cells[at], &ETF_CELL(char, column, row), sizeof *batch->cells);
    else if ((batch->cells[at] = code_of(batch, etf_cell_text(column, row))) == ETF_NONE)
      return ETF_ERROR_MEMORY;
  }
  if (++filler->batched_rows == BATCH_ROWS)
    store_batch(filler);
  return ETF_OK;
}

static void print_texts(etf_printer *out, const etf_column *column, const etf_dictionary *texts) {
  etf_print(out, "[");
  for (size_t i = 0; i < texts->keys.count; i++) {
    etf_print(out, i ? "," : "");
    if (column->type == ETF_BYTES)
      etf_print_json_hex(out, texts->keys.items[i]);
    else
      etf_print_json_text(out, texts->keys.items[i]);
  }
  etf_print(out, "]");
}

void etf_array_filler_end(etf_array_filler *filler, etf_printer *out) {
  store_batch(filler);
  etf_print(out, "[");
  for (size_t i = 0; filler->batches && i < filler->columns.count; i++) {
    etf_print(out, i ? "," : "");
    if (etf_holds_text(filler->columns.items[i].type))
      print_texts(out, &filler->columns.items[i], &filler->batches[i].texts);
    else
      etf_print(out, "null");
    etf_dictionary_free(&filler->batches[i].texts);
  }
  etf_print(out, "]");
  free(filler->batches);
}
