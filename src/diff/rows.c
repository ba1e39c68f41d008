// Rows are paired by what they are called, so that inserting one moves no other.
#include "diff/steps.h"

#include "diff/verdicts.h"
#include "stats/intervals.h"

#include <stdlib.h>

typedef struct matcher {
  etf_report *const *sides;
  uint32_t *const *pair_of_group;
  etf_dictionary texts, keys;
  ETF_ARRAY(struct pair { etf_row *sides[2]; }) pairs;
} matcher;

static bool pair_up(matcher *m, size_t side, etf_row *row) {
  const etf_text texts[] = {
      row->parent_title, row->kind == ETF_ROW_INNER ? etf_without_number(row->name) : row->name,
      row->backend, row->foreign.compute_unit, etf_text_of(row->foreign.unit)};
  uint32_t key[2 + ETF_COUNT_OF(texts)] = {m->pair_of_group[side][row->label_index],
                                           (uint32_t)row->instruction};
  for (size_t i = 0; i < ETF_COUNT_OF(texts); i++)
    if ((key[2 + i] = etf_dictionary_add(&m->texts, texts[i])) == ETF_NONE)
      return false;
  const uint32_t number = etf_dictionary_add(&m->keys, ETF_KEY(key));
  if (number == ETF_NONE ||
      (number == m->pairs.count && !ETF_APPEND(m->pairs, (struct pair){{NULL, NULL}})))
    return false;
  m->pairs.items[number].sides[side] = row;
  return true;
}

// A run that never reached the operator spent nothing in it. Where most did not, the median would
// say nothing, so the runs that did reach it are compared.
static etf_samples *samples_of(const etf_report *report, etf_row *row, bool *ok) {
  if (!row)
    return NULL;
  etf_samples *samples = &etf_sums_of(report, row)->samples;
  const size_t runs = (size_t)report->labels.items[row->label_index].detailed_runs;
  while (*ok && samples->count < runs && 2 * samples->count > runs)
    *ok = ETF_APPEND(*samples, 0.0);
  return samples;
}

// Amounts in different units compare only as shares of what they were.
static double size_of(const etf_change *change) {
  if (change->row->kind != ETF_ROW_FOREIGN)
    return fabs(change->change_us);
  return isnan(change->change_percent) ? INFINITY : fabs(change->change_percent);
}

static int compare_by_size(const void *left, const void *right) {
  const etf_change *a = left, *b = right;
  if (a->significant != b->significant)
    return a->significant ? -1 : 1;
  const bool a_is_unknown = strcmp(a->verdict, "unknown") == 0;
  if (a_is_unknown != (strcmp(b->verdict, "unknown") == 0))
    return a_is_unknown ? -1 : 1;
  if (size_of(a) != size_of(b))
    return size_of(a) > size_of(b) ? -1 : 1;
  return etf_text_compare(a->name, b->name);
}

static void move_to_own_unit(etf_change *change) {
  double *const times[] = {&change->before_us, &change->after_us, &change->change_us};
  double *const amounts[] = {&change->before_amount, &change->after_amount, &change->change_amount};
  const bool is_foreign = change->row->kind == ETF_ROW_FOREIGN;
  for (size_t i = 0; i < ETF_COUNT_OF(times); i++) {
    *amounts[i] = is_foreign ? *times[i] : NAN;
    *times[i] *= is_foreign ? change->foreign.us_per_unit : 1;
  }
}

static bool add_change(const etf_diff *diff, const matcher *m, const struct pair *pair,
                       etf_changes *changes) {
  etf_row *before = pair->sides[0], *after = pair->sides[1], *row = after ? after : before;
  const etf_change *group = &diff->labels.items[m->pair_of_group[after != NULL][row->label_index]];
  etf_change change = {.group = group->group,
                       .group_title = group->group_title,
                       .name = row->name,
                       .title = row->title,
                       .parent_title = row->parent_title,
                       .before_calls = before ? before->calls_per_run : 0,
                       .after_calls = after ? after->calls_per_run : 0,
                       .row = row,
                       .layer = before && after ? etf_layers_share(before->layer, after->layer)
                                                : row->layer,
                       .foreign = row->foreign,
                       .instruction = row->instruction};
  bool ok = true;
  etf_samples *before_us = samples_of(m->sides[0], before, &ok),
              *after_us = samples_of(m->sides[1], after, &ok);
  etf_judge_change(&change, before_us, after_us, ETF_SIGNIFICANCE / (double)m->pairs.count);
  if (diff->evidence.unit != ETF_OF_RUNS && before && after)
    ok &= etf_judge_recordings(&change,
                               (const etf_timings *[]){&etf_sums_of(m->sides[0], before)->timings,
                                                       &etf_sums_of(m->sides[1], after)->timings},
                               diff->evidence.unit == ETF_OF_PROCESSES,
                               ETF_INTERVAL_LEVEL / (double)m->pairs.count);
  move_to_own_unit(&change);
  return ok && ETF_APPEND(*changes, change);
}

// Where two models take a prompt in pieces of other sizes, their times a run do not compare.
static bool is_of_other_pieces(const etf_change *group) {
  return group->is_of_generations &&
         (group->has_other_shapes || isnan(group->before_calls) || isnan(group->after_calls));
}

static bool compare(etf_diff *diff, matcher m, bool is_foreign) {
  etf_changes *changes = is_foreign ? &diff->foreign_rows : &diff->rows;
  bool ok = true;
  for (size_t side = 0; side < 2; side++) {
    const etf_rows *rows = is_foreign ? &m.sides[side]->foreign_rows : &m.sides[side]->rows;
    for (size_t i = 0; ok && i < rows->count; i++) {
      etf_row *row = &rows->items[i];
      ok = row->kind == ETF_ROW_UNATTRIBUTED ||
           is_of_other_pieces(&diff->labels.items[m.pair_of_group[side][row->label_index]]) ||
           pair_up(&m, side, row);
    }
  }
  for (size_t i = 0; ok && i < m.pairs.count; i++)
    ok = add_change(diff, &m, &m.pairs.items[i], changes);
  if (ok && changes->count)
    qsort(changes->items, changes->count, sizeof *changes->items, compare_by_size);
  etf_dictionary_free(&m.texts);
  etf_dictionary_free(&m.keys);
  free(m.pairs.items);
  return ok;
}

bool etf_diff_rows(etf_diff *diff, etf_report *const sides[2], uint32_t *const pair_of_group[2]) {
  const matcher m = {sides, pair_of_group};
  // Without detail on one side, no operator was really added or removed.
  return !sides[0]->summary.detailed_runs || !sides[1]->summary.detailed_runs ||
         (compare(diff, m, false) && compare(diff, m, true));
}
