// Sums up the pairs of all runs. Memory grows with the layers and their channels, not with the
// runs.
#include "accuracy/accuracy.h"

enum { OPERATOR, MODULE, TYPE, SOURCE, ALONE, WITH_USERS, STATE, SHARED, FIELD_COUNT };

bool etf_accuracy_add_row(etf_accuracy *accuracy, etf_text rest) {
  etf_text fields[FIELD_COUNT];
  for (size_t i = 0; i < FIELD_COUNT; i++) {
    const char *end = rest.size_bytes ? memchr(rest.data, 0, rest.size_bytes) : NULL;
    fields[i] = end ? etf_dictionary_keep(&accuracy->texts, etf_text_of(rest.data)) : (etf_text){0};
    if (!fields[i].data)
      return false;
    rest = etf_text_from(rest, fields[i].size_bytes + 1);
  }
  etf_accuracy_row row = {
      (int64_t)accuracy->rows.count,
      fields[OPERATOR],
      {fields[MODULE], fields[TYPE], fields[SOURCE].size_bytes ? fields[SOURCE] : (etf_text){0}},
      .keep_alone = fields[ALONE],
      .keep_with_users = fields[WITH_USERS],
      .state = fields[STATE],
      .shares_scale = fields[SHARED].size_bytes,
      .impact_channel_db = NAN,
      .rounding_db = {NAN, NAN, NAN}};
  etf_clear_numbers(etf_accuracy_columns, &row);
  return ETF_APPEND(accuracy->rows, row);
}

bool etf_accuracy_add_pair(etf_accuracy *accuracy, const etf_answer_head *head,
                           const etf_tensor_view pair[2]) {
  const bool is_output = head->kind == ETF_PAIR_MODEL_OUTPUT;
  if (!is_output && (size_t)head->row >= accuracy->rows.count)
    return false;
  const int32_t key[] = {head->kind, head->row, head->slot};
  const uint32_t number = etf_dictionary_add(&accuracy->pair_keys, ETF_KEY(key));
  if (number == ETF_NONE || (number == accuracy->pairs.count &&
                             !ETF_APPEND(accuracy->pairs, (etf_pair_sums){head->kind, head->row})))
    return false;
  if (head->low < head->high)
    accuracy->rows.items[head->row].clipped_percent = 0;
  return etf_deviation_add(&accuracy->pairs.items[number].deviation,
                           (etf_tensor_pair){&pair[0], &pair[1], (uint32_t)head->channel_axis,
                                             head->low, head->high, is_output});
}

static bool add_output(etf_accuracy *accuracy, const etf_deviation *sums, etf_snr snr) {
  const etf_accuracy_output output = {
      (int64_t)accuracy->outputs.count,
      snr.worst_channel < 0 ? ETF_ABSENT : snr.worst_channel,
      (int64_t)sums->nans,
      (int64_t)sums->new_infs,
      sums->nans ? -INFINITY : snr.all_db,
      snr.median_channel_db,
      snr.worst_channel_db,
      sums->tops ? 100 * (double)sums->agreeing_tops / (double)sums->tops : NAN};
  return ETF_APPEND(accuracy->outputs, output);
}

// Of several inputs or outputs, the worst counts.
static void add_to_row(etf_accuracy_row *row, const etf_pair_sums *pair, etf_snr snr) {
  const etf_deviation *sums = &pair->deviation;
  if (sums->clipped)
    row->clipped_percent =
        fmax(row->clipped_percent, 100 * (double)sums->clipped / (double)sums->count);
  if (pair->kind == ETF_PAIR_OWN) {
    row->snr_db = snr.all_db;
    row->channel_snr_db = snr.median_channel_db;
    row->overflows = sums->new_infs || sums->new_nans;
    row->is_not_finite = sums->nans || sums->new_infs;
  } else if (pair->kind == ETF_PAIR_BACKEND) {
    row->backend_snr_db = snr.all_db;
  } else if (pair->kind == ETF_PAIR_IMPACT) {
    row->impact_db = fmin(row->impact_db, fmin(snr.all_db, snr.median_channel_db));
    row->impact_channel_db = fmin(row->impact_channel_db, snr.worst_channel_db);
  } else {
    double *worst_db = &row->rounding_db[pair->kind - ETF_PAIR_OUTPUT_ROUNDING];
    *worst_db = fmin(*worst_db, fmin(snr.all_db, snr.median_channel_db));
  }
}

bool etf_accuracy_measure(etf_accuracy *accuracy) {
  for (etf_pair_sums *pair = accuracy->pairs.items; pair != ETF_END_OF(accuracy->pairs); pair++) {
    const etf_snr snr = etf_snr_of(&pair->deviation);
    if (pair->kind != ETF_PAIR_MODEL_OUTPUT)
      add_to_row(&accuracy->rows.items[pair->row], pair, snr);
    else if (!add_output(accuracy, &pair->deviation, snr))
      return false;
  }
  return true;
}

void etf_accuracy_add_times(etf_accuracy *accuracy, const etf_report *report) {
  for (const etf_row *timed = report->rows.items; timed != ETF_END_OF(report->rows); timed++)
    for (etf_accuracy_row *row = accuracy->rows.items;
         timed->layer.module.data && row != ETF_END_OF(accuracy->rows); row++)
      if (etf_text_same(row->layer.module, timed->layer.module)) {
        row->module_us = timed->self_per_run_us;
        row->module_percent =
            100 * row->module_us / report->labels.items[timed->label_index].typical.us;
      }
}

void etf_accuracy_free(etf_accuracy *accuracy) {
  for (size_t i = 0; i < accuracy->pairs.count; i++)
    etf_deviation_free(&accuracy->pairs.items[i].deviation);
  free(accuracy->pairs.items);
  free(accuracy->rows.items);
  free(accuracy->outputs.items);
  etf_notes_free(&accuracy->notes);
  etf_dictionary_free(&accuracy->texts);
  etf_dictionary_free(&accuracy->pair_keys);
}
