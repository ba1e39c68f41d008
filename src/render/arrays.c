// No step makes an object for a cell, so millions of rows take a fraction of a second.
#include "render/arrays.h"

#include "base/dictionary.h"
#include "render/json.h"

#include <math.h>
#include <stdlib.h>

enum { RECENT_TEXTS = 16 };

typedef struct etf_text_coder {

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

etf_status etf_array_filler_begin(etf_array_filler *filler, etf_columns columns,
                                  const etf_column_arrays *arrays) {
  *filler = (etf_array_filler){columns, arrays, calloc(columns.count, sizeof(etf_text_coder))};
  return filler->coders ? ETF_OK : ETF_ERROR_MEMORY;
}

static uint32_t code_of(etf_text_coder *coder, etf_text text) {
  uint32_t *recent = &coder->recent[(uintptr_t)text.data / 8 % RECENT_TEXTS];
  if (*recent >= coder->texts.keys.count || !etf_text_same(coder->texts.keys.items[*recent], text))
    *recent = etf_dictionary_add(&coder->texts, text);
  return *recent;
}

etf_status etf_array_filler_add(etf_array_filler *filler, const void *row) {
  const size_t at = filler->row_count++;
  for (size_t i = 0; i < filler->columns.count; i++) {
    const etf_column *column = &filler->columns.items[i];
    void *values = filler->arrays[i].values;
    const bool is_absent = etf_cell_is_absent(column, row);
    if (etf_holds_text(column->type)) {
      const uint32_t code =
          is_absent ? ETF_NONE : code_of(&filler->coders[i], etf_cell_text(column, row));
      if (code == ETF_NONE && !is_absent)
        return ETF_ERROR_MEMORY;
      ((uint32_t *)values)[at] = code;
      continue;
    }
    if (is_absent)
      filler->arrays[i].absent[at] = true;
    if (column->type == ETF_FLAG)
      ((bool *)values)[at] = ETF_CELL(bool, column, row);
    else if (column->fits_32_bits)
      ((int32_t *)values)[at] = is_absent ? -1 : (int32_t)ETF_CELL(int64_t, column, row);
    else
      memcpy((uint64_t *)values + at, &ETF_CELL(char, column, row), sizeof(uint64_t));
  }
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
  etf_json_open(out, NULL, '{');
  for (size_t i = 0; filler->coders && i < filler->columns.count; i++) {
    if (etf_holds_text(filler->columns.items[i].type))
      print_texts(out, &filler->columns.items[i], &filler->coders[i].texts);
    etf_dictionary_free(&filler->coders[i].texts);
  }
  etf_json_close(out, '}');
  free(filler->coders);
}
