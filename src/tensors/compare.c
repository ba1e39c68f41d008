// Compares the tensors of two recordings, such as a model and its half-precision twin.
#include "tensors/tensors.h"

#include "tensors/elements.h"

#include <math.h>

// How many inserted or removed tensors in a row the pairing can step over.
enum { MAX_GAP = 48 };

static void measure_pair(etf_tensor_row *row, const etf_tensor_row *other) {
  etf_stored_tensor shapes[2];
  etf_elements sides[2];
  etf_tensor_shape(row, &shapes[0]);
  etf_tensor_shape(other, &shapes[1]);
  etf_elements_begin(&sides[0], &shapes[0], row->data);
  etf_elements_begin(&sides[1], &shapes[1], other->data);
  double a[ETF_ELEMENT_BATCH], b[ETF_ELEMENT_BATCH], worst = 0, errors = 0, aa = 0, bb = 0, ab = 0;
  for (size_t length; row->data && other->data && (length = etf_elements_next(&sides[0], a)) &&
                      etf_elements_next(&sides[1], b) == length;)
    for (size_t i = 0; i < length; i++) {
      if (!isfinite(a[i]) || !isfinite(b[i])) {
        // The same NaN or infinity on both sides, as in a mask, is no error.
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
          worst = errors = INFINITY;
        continue;
      }
      double error = fabs(a[i] - b[i]);
      worst = error > worst ? error : worst;
      errors += error * error;
      aa += a[i] * a[i];
      bb += b[i] * b[i];
      ab += a[i] * b[i];
    }
  row->other_instruction = other->instruction;
  row->other_dtype = other->dtype;
  row->max_error = worst;
  row->mse = sides[0].done ? errors / (double)sides[0].done : 0;
  row->snr_db = errors > 0 ? 10 * log10(aa / errors) : INFINITY;
  if (isinf(errors))
    row->cosine = NAN;
  else
    row->cosine = errors == 0 ? 1 : ab / sqrt(aa) / sqrt(bb);
}

static bool are_partners(const etf_tensor_row *a, const etf_tensor_row *b) {
  return etf_text_same(a->name, b->name) && etf_text_same(a->shape, b->shape);
}

// Steps over as few rows as it takes to reach a pair.
static bool find_pair(const etf_tensor_row *a, size_t a_count, const etf_tensor_row *b,
                      size_t b_count, size_t *i, size_t *j) {
  for (size_t gap = 0; gap <= MAX_GAP; gap++)
    for (size_t k = 0; k <= gap; k++)
      if (*i + k < a_count && *j + gap - k < b_count &&
          are_partners(&a[*i + k], &b[*j + gap - k])) {
        *i += k;
        *j += gap - k;
        return true;
      }
  return false;
}

// A run's intermediates and its outputs are paired apart, so that outputs always find each other.
static size_t group_end(const etf_tensors *tensors, size_t first, int64_t block, bool outputs) {
  const etf_tensor_row *rows = tensors->rows.items;
  while (first < tensors->rows.count && rows[first].block == block &&
         rows[first].is_output == outputs)
    first++;
  return first;
}

etf_pairing etf_tensors_compare(etf_tensors *tensors, const etf_tensors *other, double tolerance) {
  etf_tensor_row *a = tensors->rows.items;
  const etf_tensor_row *b = other->rows.items;
  size_t i = 0, j = 0, pairs = 0, total = tensors->rows.count + other->rows.count;
  while (i < tensors->rows.count && j < other->rows.count) {
    int64_t a_block = a[i].block, b_block = b[j].block;
    for (int outputs = 0; outputs < 2; outputs++) {
      size_t a_end = group_end(tensors, i, a_block, outputs),
             b_end = group_end(other, j, b_block, outputs);
      for (; i < a_end && j < b_end; i++, j++)
        if (find_pair(a, a_end, b, b_end, &i, &j)) {
          measure_pair(&a[i], &b[j]);
          a[pairs++] = a[i];
        }
      i = a_end;
      j = b_end;
    }
  }
  tensors->rows.count = pairs;
  etf_pairing pairing = {.tolerance = tolerance, .unpaired = total - 2 * pairs};
  for (size_t k = 0; k < pairs && !pairing.first_past_tolerance; k++)
    if (a[k].max_error > tolerance)
      pairing.first_past_tolerance = &a[k];
  return pairing;
}
