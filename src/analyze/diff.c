// Compares latencies, group by group and cluster by cluster.
#include "analyze/diff.h"

#include "analyze/diff_rows.h"
#include "analyze/pairing.h"
#include "format/bytes.h"

#include <math.h>
#include <stdlib.h>

typedef struct matcher {
  etf_report *sides[2];
  etf_group_pairs groups;
  uint32_t *pair_of_group[2];
} matcher;

static bool is_worse(const etf_change *a, const etf_change *b) {
  const bool a_regressed = a->significant && a->change_us > 0,
             b_regressed = b->significant && b->change_us > 0;
  if (a_regressed != b_regressed)
    return a_regressed;
  if (etf_is_judged(a) != etf_is_judged(b))
    return etf_is_judged(a);
  return etf_rise_percent(a) > etf_rise_percent(b);
}

static void judge_latency(etf_diff *diff, etf_change *change, etf_samples *before,
                          etf_samples *after) {
  change->before_calls = before ? (double)before->count : NAN;
  change->after_calls = after ? (double)after->count : NAN;
  etf_judge_change(change, before, after, ETF_SIGNIFICANCE);
  if (before && after && (!diff->latency.verdict || is_worse(change, &diff->latency)))
    diff->latency = *change;
}

// Joins neighbours until `own` has as many clusters as `other`, each with the nearest share of the
// runs. Stalls can make a cluster of their own on one side.
static etf_clusters joined_like(const etf_summary *own, const etf_summary *other) {
  const etf_clusters *fine = &own->clusters, *coarse = &other->clusters;
  if (fine->count <= coarse->count)
    return *fine;
  const double scale = (double)own->latencies.count / (double)other->latencies.count;
  etf_clusters joined = {.count = coarse->count};
  for (size_t i = 0, k = 0; i < coarse->count && k < ETF_MAX_CLUSTERS; i++) {
    const double end = scale * (double)(coarse->items[i].first + coarse->items[i].runs);
    const bool is_last = i + 1 == coarse->count;
    joined.items[i] = fine->items[k++];
    while (k < ETF_MAX_CLUSTERS && fine->count - k > coarse->count - i - 1 &&
           (is_last || (double)fine->items[k].first + (double)fine->items[k].runs / 2 < end))
      joined.items[i].runs += fine->items[k++].runs;
  }
  return joined;
}

// A median does not see a change in the smaller cluster.
static bool compare_clusters(etf_diff *diff, etf_change change, const etf_summary *before,
                             const etf_summary *after) {
  const etf_clusters sides[] = {joined_like(before, after), joined_like(after, before)};
  for (size_t i = 0; sides[0].count > 1 && i < sides[0].count; i++) {
    etf_samples before_us = etf_cluster_samples(&before->latencies, &sides[0].items[i]),
                after_us = etf_cluster_samples(&after->latencies, &sides[1].items[i]);
    change.cluster = (int64_t)i;
    judge_latency(diff, &change, &before_us, &after_us);
    if (!ETF_APPEND(diff->clusters, change))
      return false;
  }
  return true;
}

// Where one side's latency holds a delegate's own profiling and the other's does not, these are
// alike.
static etf_samples *with_detail(etf_summary *group) {
  return group->detailed_latencies.count ? &group->detailed_latencies : &group->latencies;
}

// Without shapes, a few prefills look like stalls.
static bool may_hide_work(const etf_summary *group) {
  return !group->is_recorded && group->stalled_runs >= ETF_MIN_COMPARED_RUNS;
}

static bool compare_groups(etf_diff *diff, matcher *m, uint32_t number) {
  etf_summary *before = m->groups.items[number].sides[0], *after = m->groups.items[number].sides[1];
  const etf_summary *named = after ? after : before;
  etf_change change = {.group = named->group, .group_title = named->title, .cluster = ETF_ABSENT};
  change.group.number = number;
  if (before)
    m->pair_of_group[0][before->group.number] = number;
  if (after)
    m->pair_of_group[1][after->group.number] = number;
  etf_samples *sides[] = {before ? &before->latencies : NULL, after ? &after->latencies : NULL};
  if (before && after) {
    if (!etf_text_same(before->title, after->title))
      change.other_title = before->title;
    change.is_of_detail =
        before->is_untraced != after->is_untraced && before->detailed_runs && after->detailed_runs;
    const bool clusters_differ = (before->clusters.count > 1) != (after->clusters.count > 1);
    change.has_unjudged_runs = clusters_differ || may_hide_work(before) || may_hide_work(after);
    if (change.is_of_detail) {
      sides[0] = with_detail(before);
      sides[1] = with_detail(after);
    } else if (!compare_clusters(diff, change, before, after)) {
      return false;
    }
  }
  judge_latency(diff, &change, sides[0], sides[1]);
  return ETF_APPEND(diff->labels, change);
}

// An encoder that runs once must not stop the gate on its decoder.
static bool check_enough_runs(etf_diff *diff) {
  etf_dictionary judged = {0};
  bool ok = true;
  const etf_change *changes = diff->labels.items, *end = changes + diff->labels.count;
  for (const etf_change *change = changes; ok && change != end; change++)
    if (etf_is_judged(change))
      ok = etf_dictionary_add(&judged, change->group.label) != ETF_NONE;
  for (const etf_change *change = changes; change != end; change++)
    if (strcmp(change->verdict, "unknown") == 0)
      diff->has_enough_runs &= etf_dictionary_find(&judged, change->group.label) != ETF_NONE;
  etf_dictionary_free(&judged);
  return ok;
}

// A method that went and one that came may be one that changed.
static bool find_lost_pairs(etf_diff *diff) {
  etf_dictionary left = {0};
  bool ok = true;
  const etf_change *changes = diff->labels.items, *end = changes + diff->labels.count;
  for (const etf_change *change = changes; ok && change != end; change++) {
    if (isnan(change->after_calls) && change->before_calls >= ETF_MIN_COMPARED_RUNS)
      ok = etf_dictionary_add(&left, change->group.label) != ETF_NONE;
    else if (isnan(change->before_calls) && change->after_calls >= ETF_MIN_COMPARED_RUNS)
      diff->has_lost_pairs |= etf_dictionary_find(&left, change->group.label) != ETF_NONE;
  }
  etf_dictionary_free(&left);
  return ok;
}

static bool compare_latencies(etf_diff *diff, matcher *m) {
  for (size_t side = 0; side < 2; side++)
    if (!(m->pair_of_group[side] = calloc(m->sides[side]->labels.count, sizeof(uint32_t))))
      return false;
  bool ok = etf_pair_groups(m->sides, &m->groups);
  for (uint32_t i = 0; ok && i < m->groups.count; i++)
    ok = compare_groups(diff, m, i);
  return ok && check_enough_runs(diff) && find_lost_pairs(diff);
}

etf_status etf_diff_build(etf_diff *diff, etf_report *before, etf_report *after, etf_error *error) {
  *diff = (etf_diff){
      .has_enough_runs = true, .by = after->options.by, .traces = {before->trace, after->trace}};
  if (!before->summary.runs || !after->summary.runs)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "the %s dump holds no finished run",
                    before->summary.runs ? "second" : "first");
  matcher m = {.sides = {before, after}};
  bool ok = compare_latencies(diff, &m) && etf_diff_rows(diff, m.sides, m.pair_of_group);
  free(m.groups.items);
  free(m.pair_of_group[0]);
  free(m.pair_of_group[1]);
  if (!ok)
    return ETF_NO_MEMORY(error);
  return diff->latency.verdict
             ? ETF_OK
             : ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                        "the two dumps have no label in common, or no group of runs that can be "
                        "paired; choose one with --block, --method or --runs");
}

void etf_diff_free(etf_diff *diff) {
  free(diff->labels.items);
  free(diff->clusters.items);
  free(diff->rows.items);
  free(diff->foreign_rows.items);
}
