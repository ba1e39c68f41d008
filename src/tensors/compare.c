// Compares the tensors of two recordings, such as those of a model and of its quantized version.
#include "tensors/tensors.h"

#include "format/tags.h"
#include "tensors/deviation.h"

#include <math.h>

// How many inserted or removed tensors in a row the pairing can step over.
enum { MAX_GAP = 48 };
static const double LEAST_JUMP_DB = 10;

static bool measure_pair(etf_tensor_row *row, const etf_tensor_row *other) {
  const etf_tensor_view a = etf_view_of_row(row), b = etf_view_of_row(other);
  etf_deviation sums = {0};
  const bool ok =
      etf_deviation_add(&sums, (etf_tensor_pair){&a, &b, etf_usual_channel_axis(&a.shape)});
  const etf_snr snr = etf_snr_of(&sums);
  row->other_instruction = other->instruction;
  row->other_dtype = other->dtype;
  row->max_error = sums.max_error;
  row->mse = sums.count ? sums.all.noise / (double)sums.count : 0;
  row->snr_db = snr.all_db;
  row->channel_snr_db = snr.median_channel_db;
  row->cosine =
      sums.all.noise == 0 ? 1 : sums.product / sqrt(sums.all.signal) / sqrt(sums.found_energy);
  if (isinf(sums.all.noise))
    row->cosine = NAN;
  etf_deviation_free(&sums);
  return ok;
}

// The rows of one side that may get a partner.
typedef struct side {
  ETF_ARRAY(const etf_tensor_row *) rows;
  etf_dictionary modules;
} side;

static bool is_float(const etf_tensor_row *row) {
  return strstr(row->dtype, "float") != NULL;
}

// Without the number of XNNPACK's node.
static etf_text kind_of(const etf_tensor_row *row) {
  const char *mark = row->role == ETF_INNER_VALUE ? strstr(row->name.data, ETF_NODE_MARK) : NULL;
  return mark ? (etf_text){row->name.data, (size_t)(mark - row->name.data)} : row->name;
}

static bool are_partners(const etf_tensor_row *a, const etf_tensor_row *b, bool is_by_layer) {
  if (!etf_text_same(a->shape, b->shape) || is_float(a) != is_float(b) ||
      a->is_output != b->is_output)
    return false;
  if (is_by_layer && !a->is_output)
    return etf_text_same(a->layer.module, b->layer.module);
  return a->role == b->role && etf_text_same(kind_of(a), kind_of(b));
}

static bool is_of_a_layer(const etf_tensor_row *row) {
  const bool converts =
      etf_text_is(kind_of(row), "Convert") || etf_text_holds(row->name, "quantize");
  return row->layer.module.data && is_float(row) && !converts && row->role != ETF_DELEGATE_OUTPUT;
}

static bool list_modules(side *own, const etf_tensors *tensors) {
  bool ok = true;
  for (const etf_tensor_row *row = tensors->rows.items; row != ETF_END_OF(tensors->rows); row++)
    ok &= !is_of_a_layer(row) || etf_dictionary_add(&own->modules, row->layer.module) != ETF_NONE;
  return ok;
}

// Codes have each their own scale, so they say nothing.
static bool may_be_paired(const etf_tensor_row *row) {
  return row->is_output || (row->role != ETF_DELEGATE_INPUT && !strstr(row->dtype, "int8"));
}

// By layer, a module's call has one row, its last. If the other side has fused the modules that
// follow into it, such as a batch norm and a ReLU, it gets the values of the last of those.
static bool choose_rows(side *own, const side *other, etf_tensors *tensors, bool is_by_layer) {
  etf_tensor_row *last = NULL;
  for (etf_tensor_row *row = tensors->rows.items; row != ETF_END_OF(tensors->rows); row++) {
    const bool is_of_layer = is_by_layer && !row->is_output;
    if (is_of_layer ? !is_of_a_layer(row) : !may_be_paired(row))
      continue;
    const bool follows = is_of_layer && last && last->block == row->block && !last->is_output;
    if (follows && etf_text_same(last->layer.module, row->layer.module)) {
      own->rows.items[own->rows.count - 1] = last = row;
    } else if (follows && etf_text_same(last->shape, row->shape) &&
               etf_dictionary_find(&other->modules, row->layer.module) == ETF_NONE) {
      last->value = row->value;
      last->index_in_value = row->index_in_value;
      last->data = row->data;
    } else if (!ETF_APPEND(own->rows, last = row)) {
      return false;
    }
  }
  return true;
}

// Steps over as few rows as it takes to reach a pair.
static bool find_pair(const side sides[2], const size_t ends[2], size_t at[2], bool is_by_layer) {
  for (size_t gap = 0; gap <= MAX_GAP; gap++)
    for (size_t k = 0; k <= gap; k++)
      if (at[0] + k < ends[0] && at[1] + gap - k < ends[1] &&
          are_partners(sides[0].rows.items[at[0] + k], sides[1].rows.items[at[1] + gap - k],
                       is_by_layer)) {
        at[0] += k;
        at[1] += gap - k;
        return true;
      }
  return false;
}

static size_t group_end(const side *own, size_t first, int64_t block, bool outputs) {
  while (first < own->rows.count && own->rows.items[first]->block == block &&
         own->rows.items[first]->is_output == outputs)
    first++;
  return first;
}

// A run's intermediates and its outputs are paired apart, so that outputs always find each other.
static bool pair_rows(etf_tensors *tensors, const side sides[2], bool is_by_layer) {
  size_t at[2] = {0, 0}, pairs = 0;
  bool ok = true;
  while (at[0] < sides[0].rows.count && at[1] < sides[1].rows.count) {
    const int64_t blocks[] = {sides[0].rows.items[at[0]]->block, sides[1].rows.items[at[1]]->block};
    for (int outputs = 0; outputs < 2; outputs++) {
      const size_t ends[] = {group_end(&sides[0], at[0], blocks[0], outputs),
                             group_end(&sides[1], at[1], blocks[1], outputs)};
      for (; at[0] < ends[0] && at[1] < ends[1]; at[0]++, at[1]++)
        if (find_pair(sides, ends, at, is_by_layer)) {
          tensors->rows.items[pairs] = *sides[0].rows.items[at[0]];
          ok &= measure_pair(&tensors->rows.items[pairs++], sides[1].rows.items[at[1]]);
        }
      memcpy(at, ends, sizeof ends);
    }
  }
  tensors->rows.count = pairs;
  return ok;
}

static bool is_poor(const etf_tensor_row *row) {
  return etf_is_poor((etf_snr){row->snr_db, row->channel_snr_db});
}

static double quality_db(const etf_tensor_row *row) {
  return fmin(row->snr_db, row->channel_snr_db);
}

// The first jump after which the next row is poor too. A lone poor row may be a wrong pairing.
static const etf_tensor_row *find_jump(const etf_tensor_row *rows, size_t count) {
  const etf_tensor_row *lone = NULL;
  for (size_t i = 0; i < count; i++) {
    const bool starts_run = !i || rows[i - 1].block != rows[i].block;
    const double before_db = starts_run ? INFINITY : quality_db(&rows[i - 1]);
    if (!is_poor(&rows[i]) || !(before_db - quality_db(&rows[i]) >= LEAST_JUMP_DB))
      continue;
    if (i + 1 == count || is_poor(&rows[i + 1]))
      return &rows[i];
    lone = lone ? lone : &rows[i];
  }
  return lone;
}

static void judge(const etf_tensors *tensors, etf_pairing *pairing) {
  bool has_outputs = false;
  for (const etf_tensor_row *row = tensors->rows.items; row != ETF_END_OF(tensors->rows); row++) {
    if (row->max_error > pairing->tolerance && !pairing->first_past_tolerance)
      pairing->first_past_tolerance = row;
    has_outputs |= row->is_output;
    pairing->has_poor_output |= row->is_output && is_poor(row);
  }
  if (pairing->has_poor_output || !has_outputs)
    pairing->culprit = find_jump(tensors->rows.items, tensors->rows.count);
}

etf_status etf_tensors_compare(etf_tensors *tensors, etf_tensors *other, double tolerance,
                               etf_pairing *pairing, etf_error *error) {
  side sides[2] = {0};
  bool ok = list_modules(&sides[0], tensors) && list_modules(&sides[1], other);
  *pairing = (etf_pairing){tolerance, .is_by_layer = sides[0].modules.keys.count > 1 &&
                                                     sides[1].modules.keys.count > 1};
  ok = ok && choose_rows(&sides[0], &sides[1], tensors, pairing->is_by_layer) &&
       choose_rows(&sides[1], &sides[0], other, pairing->is_by_layer) &&
       pair_rows(tensors, sides, pairing->is_by_layer);
  pairing->unpaired = sides[0].rows.count + sides[1].rows.count - 2 * tensors->rows.count;
  if (ok)
    judge(tensors, pairing);
  for (size_t i = 0; i < 2; i++) {
    free((void *)sides[i].rows.items);
    etf_dictionary_free(&sides[i].modules);
  }
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}
