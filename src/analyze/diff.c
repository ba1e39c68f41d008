// A change counts if a rank test on the runs' times says so, and the median moved enough to matter.
#include "analyze/diff.h"

#include "format/bytes.h"

#include <math.h>
#include <stdlib.h>

// Two recordings of one model differ by about this much on a quiet machine.
static const double MIN_CHANGE_PERCENT = 2;

// `before` or `after` is null for what only the other side has.
static void judge(etf_change *change, etf_samples *before, etf_samples *after, double level) {
  change->before_us = before ? etf_distribution_of(before).p50 : NAN;
  change->after_us = after ? etf_distribution_of(after).p50 : NAN;
  change->change_us = (after ? change->after_us : 0) - (before ? change->before_us : 0);
  change->change_percent =
      before && after && change->before_us > 0 ? 100 * change->change_us / change->before_us : NAN;
  if (!before || !after) {
    change->significant = true;
    change->verdict = before ? "removed" : "added";
  } else if (before->count < ETF_MIN_COMPARED_RUNS || after->count < ETF_MIN_COMPARED_RUNS) {
    change->verdict = "unknown";
  } else {
    change->significant = fabs(change->change_us) > change->before_us * MIN_CHANGE_PERCENT / 100 &&
                          etf_samples_differ(before, after, level);
    change->verdict = "unchanged";
    if (change->significant)
      change->verdict = change->change_us > 0 ? "slower" : "faster";
  }
}

typedef struct matcher {
  etf_report *sides[2];
  bool one_label; // Then the two are compared whatever they are called.
  etf_dictionary texts, keys;
  ETF_ARRAY(struct pair { void *sides[2]; }) pairs;
} matcher;

static bool pair_up(matcher *m, size_t side, void *item, etf_text label, etf_text parent,
                    etf_text name) {
  const uint32_t key[] = {m->one_label ? 0 : etf_dictionary_add(&m->texts, label),
                          etf_dictionary_add(&m->texts, parent),
                          etf_dictionary_add(&m->texts, name)};
  uint32_t number = etf_dictionary_add(&m->keys, ETF_KEY(key));
  if (number == ETF_NONE || key[0] == ETF_NONE || key[1] == ETF_NONE || key[2] == ETF_NONE ||
      (number == m->pairs.count && !ETF_APPEND(m->pairs, (struct pair){{NULL, NULL}})))
    return false;
  m->pairs.items[number].sides[side] = item;
  return true;
}

static bool is_worse(const etf_change *a, const etf_change *b) {
  bool a_regressed = a->significant && a->change_percent > 0,
       b_regressed = b->significant && b->change_percent > 0;
  return a_regressed != b_regressed ? a_regressed : a->change_percent > b->change_percent;
}

static bool compare_latencies(etf_diff *diff, matcher *m) {
  const etf_text none = {0};
  for (size_t side = 0; side < 2; side++)
    for (size_t i = 0; i < m->sides[side]->labels.count; i++)
      if (!pair_up(m, side, &m->sides[side]->labels.items[i], m->sides[side]->labels.items[i].label,
                   none, none))
        return false;
  for (size_t i = 0; i < m->pairs.count; i++) {
    etf_summary *before = m->pairs.items[i].sides[0], *after = m->pairs.items[i].sides[1];
    etf_change change = {.label = (after ? after : before)->label,
                         .before_calls = before ? (double)before->latency_runs : NAN,
                         .after_calls = after ? (double)after->latency_runs : NAN};
    judge(&change, before ? &before->latencies : NULL, after ? &after->latencies : NULL,
          ETF_SIGNIFICANCE);
    if (before && after && (!diff->latency.verdict || is_worse(&change, &diff->latency)))
      diff->latency = change;
    diff->has_enough_runs &=
        !before || !after || fmin(change.before_calls, change.after_calls) >= ETF_MIN_COMPARED_RUNS;
    if (!ETF_APPEND(diff->labels, change))
      return false;
  }
  return true;
}

// A run that never reached the operator spent nothing in it. Where most did not, the median would
// say nothing, so the runs that did reach it are compared.
static etf_samples *samples_of(const etf_report *report, etf_row *row, bool *ok) {
  size_t runs = row ? (size_t)report->labels.items[row->label_index].detailed_runs : 0;
  while (row && *ok && row->samples.count < runs && 2 * row->samples.count > runs)
    *ok = ETF_APPEND(row->samples, 0.0);
  return row ? &row->samples : NULL;
}

static int compare_by_size(const void *left, const void *right) {
  const etf_change *a = left, *b = right;
  if (a->significant != b->significant)
    return a->significant ? -1 : 1;
  if (fabs(a->change_us) != fabs(b->change_us))
    return fabs(a->change_us) > fabs(b->change_us) ? -1 : 1;
  return etf_text_compare(a->name, b->name);
}

static bool compare_rows(etf_diff *diff, matcher *m) {
  bool ok = true;
  etf_dictionary_free(&m->keys);
  m->pairs.count = 0;
  // Without detail on one side, no operator was really added or removed.
  if (!m->sides[0]->summary.detailed_runs || !m->sides[1]->summary.detailed_runs)
    return true;
  for (size_t side = 0; side < 2; side++)
    for (size_t i = 0; ok && i < m->sides[side]->rows.count; i++) {
      etf_row *row = &m->sides[side]->rows.items[i];
      if (row->kind != ETF_ROW_UNATTRIBUTED)
        ok = pair_up(m, side, row, row->label, row->parent_title,
                     row->kind == ETF_ROW_INNER ? etf_without_number(row->name) : row->name);
    }
  for (size_t i = 0; ok && i < m->pairs.count; i++) {
    etf_row *before = m->pairs.items[i].sides[0], *after = m->pairs.items[i].sides[1],
            *row = after ? after : before;
    etf_change change = {.label = row->label,
                         .name = row->name,
                         .title = row->title,
                         .parent_title = row->parent_title,
                         .before_calls = before ? before->calls_per_run : 0,
                         .after_calls = after ? after->calls_per_run : 0};
    etf_samples *before_us = samples_of(m->sides[0], before, &ok),
                *after_us = samples_of(m->sides[1], after, &ok);
    judge(&change, before_us, after_us, ETF_SIGNIFICANCE / (double)m->pairs.count);
    ok = ok && ETF_APPEND(diff->rows, change);
  }
  if (ok && diff->rows.count)
    qsort(diff->rows.items, diff->rows.count, sizeof *diff->rows.items, compare_by_size);
  return ok;
}

etf_status etf_diff_build(etf_diff *diff, etf_report *before, etf_report *after, etf_error *error) {
  *diff = (etf_diff){.has_enough_runs = true};
  if (!before->summary.runs || !after->summary.runs)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "the %s dump holds no finished run",
                    before->summary.runs ? "second" : "first");
  matcher m = {.sides = {before, after},
               .one_label = before->labels.count == 1 && after->labels.count == 1};
  bool ok = compare_latencies(diff, &m) && compare_rows(diff, &m);
  etf_dictionary_free(&m.texts);
  etf_dictionary_free(&m.keys);
  free(m.pairs.items);
  if (!ok)
    return ETF_NO_MEMORY(error);
  return diff->latency.verdict
             ? ETF_OK
             : ETF_FAIL(error, ETF_ERROR_ARGUMENT, "the two dumps have no label in common");
}

void etf_diff_free(etf_diff *diff) {
  free(diff->labels.items);
  free(diff->rows.items);
}
