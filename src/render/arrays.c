// No step makes an object for a cell, so millions of rows take a fraction of a second.
#include "render/arrays.h"

#include "base/dictionary.h"
#include "render/escape.h"

#include <math.h>
#include <stdlib.h>

enum { RECENT_TEXTS = 16 };

// The same text comes up again and again, mostly at the same address.
typedef struct etf_text_coder {
  etf_dictionary texts;
  uint32_t recent[RECENT_TEXTS];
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
  for (size_t i = 0; i < columns.count; i++) {
    const etf_column *column = &columns.items[i];
    etf_printf(out, "%s{\"key\": \"%s\", \"dtype\": \"%s\", \"nullable\": %s}", i ? ", " : "[",
               column->key, numpy_type(column), column->is_never_absent ? "false" : "true");
  }
  etf_print(out, "]");
}

etf_status etf_array_filler_begin(etf_array_filler *filler, etf_columns columns,
                                  const etf_column_arrays *arrays) {
  *filler = (etf_array_filler){columns, arrays, calloc(columns.count, sizeof(etf_text_coder)), 0};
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
    bool absent = false;
    if (etf_holds_text(column->type)) {
      const etf_text text = etf_cell_text(column, row);
      absent = !text.data;
      const uint32_t code = absent ? ETF_NONE : code_of(&filler->coders[i], text);
      if (!absent && code == ETF_NONE)
        return ETF_ERROR_MEMORY;
      ((uint32_t *)values)[at] = code;
    } else if (etf_holds_double(column->type)) {
      ((double *)values)[at] = ETF_CELL(double, column, row);
      absent = isnan(ETF_CELL(double, column, row));
    } else if (column->type == ETF_FLAG) {
      ((bool *)values)[at] = ETF_CELL(bool, column, row);
    } else {
      const uint64_t bits = ETF_CELL(uint64_t, column, row);
      absent = etf_cell_is_absent(column, row);
      if (column->fits_32_bits)
        ((uint32_t *)values)[at] = absent ? UINT32_MAX : (uint32_t)bits;
      else
        ((uint64_t *)values)[at] = bits;
    }
    if (absent)
      filler->arrays[i].absent[at] = true;
  }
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
  etf_print(out, "[");
  for (size_t i = 0; filler->coders && i < filler->columns.count; i++) {
    etf_print(out, i ? "," : "");
    if (etf_holds_text(filler->columns.items[i].type))
      print_texts(out, &filler->columns.items[i], &filler->coders[i].texts);
    else
      etf_print(out, "null");
    etf_dictionary_free(&filler->coders[i].texts);
  }
  etf_print(out, "]");
  free(filler->coders);
}
