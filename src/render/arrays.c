// No step makes an object for a cell, so millions of rows take a fraction of a second.
#include "render/arrays.h"

#include "base/dictionary.h"
#include "render/json.h"

#include <math.h>
#include <stdlib.h>

enum { RECENT_TEXTS = 16, BATCH_ROWS = 64 };

typedef struct etf_text_coder {
  const etf_column *column;
  const etf_column_arrays *to;
  etf_dictionary texts;
  uint32_t recent[RECENT_TEXTS]; // The same text comes up again and again, mostly at one address.
} etf_text_coder;

static const char *numpy_type(const etf_column *column) {
  if (etf_holds_text(column->type) || column->fits_32_bits)
    return "int32";
  if (etf_holds_double(column->type))
    return "float64";
  if (column->type == ETF_FLAG)
    return "bool";
  return column->type == ETF_UNSIGNED || column->type == ETF_TICKS ? "uint64" : "int64";
}

void etf_print_array_types(etf_printer *out, etf_columns columns) {
  etf_json_open(out, NULL, '[');
  for (const etf_column *column = columns.items; column != ETF_END_OF(columns); column++) {
    etf_json_open(out, NULL, '{');
    etf_json_word(out, "key", column->key);
    etf_json_word(out, "dtype", numpy_type(column));
    etf_json_flag(out, "nullable", !column->is_never_absent);
    etf_json_close(out, '}');
  }
  etf_json_close(out, ']');
}

etf_status etf_array_filler_begin(etf_array_filler *filler, etf_columns columns, size_t row_bytes,
                                  const etf_column_arrays *arrays) {
  *filler =
      (etf_array_filler){columns, arrays, .coders = calloc(columns.count, sizeof(etf_text_coder)),
                         .row_bytes = row_bytes, .batch = malloc(BATCH_ROWS * row_bytes)};
  if (!filler->coders || !filler->batch)
    return ETF_ERROR_MEMORY;
  for (size_t i = 0; i < columns.count; i++)
    if (etf_holds_text(columns.items[i].type))
      filler->coders[filler->coder_count++] = (etf_text_coder){&columns.items[i], &arrays[i]};
  return ETF_OK;
}

static uint32_t code_of(etf_text_coder *coder, etf_text text) {
  uint32_t *recent = &coder->recent[(uintptr_t)text.data / 8 % RECENT_TEXTS];
  if (*recent >= coder->texts.keys.count || !etf_text_same(coder->texts.keys.items[*recent], text))
    *recent = etf_dictionary_add(&coder->texts, text);
  return *recent;
}

// The column is a copy, so that the compiler may decide on its type outside the loop.
static void store_numbers(const etf_column column, etf_table rows, etf_column_arrays to,
                          size_t at) {
  for (size_t i = 0; i < rows.row_count; i++, at++) {
    const void *row = etf_table_row(rows, i);
    const bool absent = etf_cell_is_absent(&column, row);
    if (absent)
      to.absent[at] = true;
    if (column.type == ETF_FLAG)
      ((bool *)to.values)[at] = ETF_CELL(bool, &column, row);
    else if (column.fits_32_bits)
      ((int32_t *)to.values)[at] = absent ? -1 : (int32_t)ETF_CELL(int64_t, &column, row);
    else
      memcpy((uint64_t *)to.values + at, &ETF_CELL(char, &column, row), sizeof(uint64_t));
  }
}

static void store_batch(etf_array_filler *filler) {
  const etf_table rows = {filler->columns, filler->batch, filler->row_bytes, filler->batched_rows};
  for (size_t i = 0; i < rows.columns.count; i++)
    if (!etf_holds_text(rows.columns.items[i].type))
      store_numbers(rows.columns.items[i], rows, filler->arrays[i], filler->stored_rows);
  filler->stored_rows += filler->batched_rows;
  filler->batched_rows = 0;
}

// A row's text may not outlast the row, so it is coded at once.
etf_status etf_array_filler_add(etf_array_filler *filler, const void *row) {
  const size_t at = filler->stored_rows + filler->batched_rows;
  for (etf_text_coder *coder = filler->coders, *end = coder + filler->coder_count; coder != end;
       coder++) {
    const etf_text text = etf_cell_text(coder->column, row);
    uint32_t code = ETF_NONE;
    if (text.data && (code = code_of(coder, text)) == ETF_NONE)
      return ETF_ERROR_MEMORY;
    ((uint32_t *)coder->to->values)[at] = code;
  }
  memcpy(filler->batch + filler->batched_rows * filler->row_bytes, row, filler->row_bytes);
  if (++filler->batched_rows == BATCH_ROWS)
    store_batch(filler);
  return ETF_OK;
}

static void print_texts(etf_printer *out, const etf_column *column, const etf_dictionary *texts) {
  etf_json_open(out, column->key, '[');
  for (size_t i = 0; i < texts->keys.count; i++) {
    etf_json_key(out, NULL);
    if (column->type == ETF_BYTES)
      etf_print_json_hex(out, texts->keys.items[i]);
    else
      etf_print_json_text(out, texts->keys.items[i]);
  }
  etf_json_close(out, ']');
}

void etf_array_filler_end(etf_array_filler *filler, etf_printer *out) {
  store_batch(filler);
  etf_json_open(out, NULL, '{');
  for (size_t i = 0; i < filler->coder_count; i++) {
    etf_text_coder *coder = &filler->coders[i];
    print_texts(out, coder->column, &coder->texts);
    etf_dictionary_free(&coder->texts);
  }
  etf_json_close(out, '}');
  free(filler->coders);
  free(filler->batch);
}
