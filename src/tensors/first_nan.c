// The search for the first NaN, and for an overflow.
#include "tensors/tensors.h"

#include <math.h>

enum { A_NAN, POSITIVE_INF, NEGATIVE_INF, KINDS };
#define NOWHERE UINT64_MAX

static etf_tensor_row found_at(etf_tensors *tensors, const etf_tensor_row *row, uint64_t position) {
  const etf_stored_tensor tensor = etf_view_of_row(row).shape;
  int64_t index[ETF_MAX_RANK];
  for (uint32_t i = tensor.rank; i--; position /= (uint64_t)tensor.sizes[i])
    index[i] = (int64_t)(position % (uint64_t)tensor.sizes[i]);
  etf_tensor_row found = *row;
  found.index = etf_describe_list(&tensors->describer, index, tensor.rank);
  return found;
}

static void find_positions(const etf_tensor_row *row, uint64_t positions[KINDS]) {
  const etf_tensor_view view = etf_view_of_row(row);
  if (!row->data || !etf_may_be_not_finite(view.shape.dtype, row->data, row->extent_bytes))
    return;
  etf_elements elements;
  etf_elements_begin(&elements, &view.shape, row->data);
  double batch[ETF_ELEMENT_BATCH];
  for (size_t length;
       positions[A_NAN] == NOWHERE && (length = etf_elements_next(&elements, batch));)
    for (size_t i = 0; i < length; i++) {
      const size_t kind = isnan(batch[i]) ? A_NAN : POSITIVE_INF + (batch[i] < 0);
      if (!isfinite(batch[i]) && positions[kind] == NOWHERE)
        positions[kind] = elements.done - length + i;
    }
}

static bool is_named(const etf_tensor_row *row, const char *const *words) {
  while (*words && !etf_text_holds(row->name, *words))
    words++;
  return *words != NULL;
}

// A mask gets its infinities from a fill, a constant or a cast, and they are nearly always
// negative.
static bool is_overflow(const etf_tensor_row *row, size_t kind) {
  static const char *const fills[] = {"full", "fill", "where", "scalar_tensor", "pad", NULL};
  static const char *const products[] = {"onvolution",      "mm.", "linear", "Fully Connected",
                                         "Matrix Multiply", NULL};
  return kind == POSITIVE_INF ? !is_named(row, fills) : is_named(row, products);
}

// Only the first infinity of each sign in a run can be an overflow; later ones come from it.
static void search(etf_tensors *tensors, const etf_tensor_row *row, etf_first_nan *first,
                   bool seen[KINDS]) {
  uint64_t positions[KINDS] = {NOWHERE, NOWHERE, NOWHERE};
  find_positions(row, positions);
  for (size_t kind = POSITIVE_INF; kind < KINDS; kind++) {
    if (positions[kind] == NOWHERE || seen[kind] || first->has_overflow)
      continue;
    seen[kind] = true;
    first->has_overflow = is_overflow(row, kind);
    if (!first->has_inf || first->has_overflow)
      first->inf = found_at(tensors, row, positions[kind]);
    first->has_inf = true;
  }
  first->has_nan = positions[A_NAN] != NOWHERE;
  if (first->has_nan)
    first->nan = found_at(tensors, row, positions[A_NAN]);
}

etf_status etf_tensors_first_nan(etf_tensors *tensors, etf_first_nan *found, etf_error *error) {
  const etf_tensor_row *row = tensors->rows.items, *end = ETF_END_OF(tensors->rows);
  *found = (etf_first_nan){0};
  while (row != end && !found->has_nan) {
    etf_first_nan of_run = {0};
    bool seen[KINDS] = {false};
    for (const int64_t block = row->block; row != end && row->block == block && !of_run.has_nan;
         row++)
      search(tensors, row, &of_run, seen);
    if (of_run.has_nan || of_run.has_overflow > found->has_overflow || !found->has_inf)
      *found = of_run;
  }
  return tensors->describer.failed ? ETF_NO_MEMORY(error) : ETF_OK;
}
