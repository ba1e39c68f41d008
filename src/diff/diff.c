// Compares latencies, group by group and cluster by cluster.
#include "diff/diff.h"

#include "diff/steps.h"
#include "diff/verdicts.h"
#include "format/bytes.h"

#include <math.h>
#include <stdlib.h>

typedef struct matcher {
  etf_report *sides[2];
  etf_group_pairs groups;
  uint32_t *pair_of_group[2];
  etf_timings *timings[2]; // Two for each group: of its runs without detail, and with it.
  double level;            // Of one group's interval.
} matcher;

// The runs that stand for one side of a latency.
typedef struct compared {
  etf_samples *samples;
  const etf_timings *timings;
} compared;

static compared compared_of(const matcher *m, size_t side, etf_summary *group, bool is_of_detail) {
  if (!group)
    return (compared){0};
  const bool has_both = group->latency.detailed_samples.count;
  const bool has_detail = has_both ? is_of_detail : group->detailed_runs > 0;
  return (compared){has_both && is_of_detail ? &group->latency.detailed_samples
                                             : &group->latency.samples,
                    &m->timings[side][2 * group->group.number + has_detail]};
}

static bool is_worse(const etf_change *a, const etf_change *b) {
  const bool a_regressed = a->significant && a->change_us > 0,
             b_regressed = b->significant && b->change_us > 0;
  if (a_regressed != b_regressed)
    return a_regressed;
  if (etf_is_judged(a) != etf_is_judged(b))
    return etf_is_judged(a);
  return etf_rise_percent(a) > etf_rise_percent(b);
}

static bool judge_latency(const etf_diff *diff, const matcher *m, etf_change *change,
                          const compared sides[2]) {
  etf_samples *before = sides[0].samples, *after = sides[1].samples;
  change->before_calls = before ? (double)before->count : NAN;
  change->after_calls = after ? (double)after->count : NAN;
  etf_judge_change(change, before, after, ETF_SIGNIFICANCE);
  return !before || !after || diff->evidence.unit == ETF_OF_RUNS ||
         etf_judge_recordings(change, (const etf_timings *[]){sides[0].timings, sides[1].timings},
                              diff->evidence.unit == ETF_OF_PROCESSES, m->level);
}

// Joins neighbours until `own` has as many clusters as `other`, each with the nearest share of the
// runs. Stalls can make a cluster of their own on one side.
static etf_clusters joined_like(const etf_summary *own, const etf_summary *other) {
  const etf_clusters *fine = &own->latency.clusters, *coarse = &other->latency.clusters;
  if (fine->count <= coarse->count)
    return *fine;
  const double scale = (double)own->latency.samples.count / (double)other->latency.samples.count;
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

static bool keep_within(const etf_timings *all, etf_samples *cluster, etf_timings *kept) {
  const etf_distribution range = etf_distribution_of(cluster);
  for (size_t i = 0; i < all->count; i++)
    if (all->items[i].us >= range.min && all->items[i].us <= range.max &&
        !ETF_APPEND(*kept, all->items[i]))
      return false;
  return true;
}

static size_t count_recordings(const etf_timings *timings) {
  size_t count = 0;
  for (size_t i = 0; i < timings->count; i++)
    count += !i || timings->items[i].recording != timings->items[i - 1].recording;
  return count;
}

// A median does not see a change in the smaller cluster. One that only some recordings have is
// their noise.
static bool compare_clusters(etf_diff *diff, const matcher *m, etf_change change,
                             etf_summary *const groups[2], const compared whole[2]) {
  const etf_clusters clusters[] = {joined_like(groups[0], groups[1]),
                                   joined_like(groups[1], groups[0])};
  bool ok = true;
  for (size_t i = 0; ok && clusters[0].count > 1 && i < clusters[0].count; i++) {
    etf_samples samples[2];
    etf_timings timings[2] = {0};
    bool is_in_all = true;
    for (size_t side = 0; side < 2; side++) {
      samples[side] = etf_cluster_samples(&groups[side]->latency.samples, &clusters[side].items[i]);
      ok &= keep_within(whole[side].timings, &samples[side], &timings[side]);
      is_in_all &= count_recordings(&timings[side]) == count_recordings(whole[side].timings);
    }
    change.cluster = (int64_t)i;
    const compared sides[] = {{&samples[0], &timings[0]}, {&samples[1], &timings[1]}};
    if (ok && is_in_all)
      ok = judge_latency(diff, m, &change, sides) && ETF_APPEND(diff->clusters, change);
    free(timings[0].items);
    free(timings[1].items);
  }
  return ok;
}

// Without shapes, a few prefills look like stalls.
static bool may_hide_work(const etf_summary *group) {
  return !group->identity.is_recorded && group->stalls.runs >= ETF_MIN_COMPARED_RUNS;
}

// Runs on the same shapes need a fifth of all to make a cluster, and that many may have lost their
// core.
static bool is_crowded(const etf_summary *group) {
  return etf_is_same_work(group) && group->stalls.usual[ETF_INVOLUNTARY_SWITCHES] >= 0.2;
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
  if (before && after) {
    if (!etf_text_same(before->title, after->title))
      change.other_title = before->title;
    change.has_other_shapes = !etf_text_same(before->group.shapes, after->group.shapes);
    // Where only one side's latency includes a tracer's cost, the runs with detail are alike.
    change.is_of_detail = before->latency.includes_tracer != after->latency.includes_tracer &&
                          before->detailed_runs && after->detailed_runs;
  }
  const compared sides[] = {compared_of(m, 0, before, change.is_of_detail),
                            compared_of(m, 1, after, change.is_of_detail)};
  if (before && after && !(is_crowded(before) || is_crowded(after))) {
    const bool clusters_differ =
        (before->latency.clusters.count > 1) != (after->latency.clusters.count > 1);
    change.has_unjudged_runs = clusters_differ || may_hide_work(before) || may_hide_work(after);
    change.mean_percent = 100 * (after->latency.us.mean / before->latency.us.mean - 1);
    if (!change.is_of_detail &&
        !compare_clusters(diff, m, change, m->groups.items[number].sides, sides))
      return false;
  }
  return judge_latency(diff, m, &change, sides) && ETF_APPEND(diff->labels, change);
}

static bool add_to_gate(etf_diff *diff, const etf_change *change) {
  const bool has_both = !isnan(change->before_calls) && !isnan(change->after_calls);
  if (has_both && (!diff->latency.verdict || is_worse(change, &diff->latency)))
    diff->latency = *change;
  return ETF_APPEND(diff->gated, *change);
}

static bool fill_gate(etf_diff *diff) {
  bool ok = true;
  const etf_change *labels = diff->labels.items, *clusters = diff->clusters.items;
  for (size_t i = 0, k = 0; i < diff->labels.count; i++) {
    for (; k < diff->clusters.count && clusters[k].group.number == (int64_t)i; k++)
      ok = ok && (labels[i].is_of_generations || add_to_gate(diff, &clusters[k]));
    ok = ok && (labels[i].is_of_generations || add_to_gate(diff, &labels[i]));
  }
  for (size_t i = 0; i < diff->phases.count; i++)
    ok = ok && add_to_gate(diff, &diff->phases.items[i]);
  return ok;
}

static bool prepare_side(const etf_diff *diff, matcher *m, size_t side) {
  const etf_report *report = m->sides[side];
  m->pair_of_group[side] = calloc(report->labels.count, sizeof(uint32_t));
  m->timings[side] = calloc(2 * report->labels.count, sizeof(etf_timings));
  bool ok = m->pair_of_group[side] && m->timings[side];
  for (size_t i = 0; ok && diff->evidence.unit != ETF_OF_RUNS && i < report->runs.count; i++) {
    const etf_run_row *run = &report->runs.items[i];
    ok = ETF_APPEND(m->timings[side][2 * run->label_index + run->has_detail],
                    (etf_timing){run->latency_us, run->recording});
  }
  return ok;
}

static void free_matcher(matcher *m) {
  for (size_t side = 0; side < 2; side++) {
    for (size_t i = 0; m->timings[side] && i < 2 * m->sides[side]->labels.count; i++)
      free(m->timings[side][i].items);
    free(m->timings[side]);
    free(m->pair_of_group[side]);
  }
  free(m->groups.items);
}

static bool compare_latencies(etf_diff *diff, matcher *m) {
  bool ok =
      prepare_side(diff, m, 0) && prepare_side(diff, m, 1) && etf_pair_groups(m->sides, &m->groups);
  m->level = diff->evidence.level / (double)m->groups.count;
  for (uint32_t i = 0; ok && i < m->groups.count; i++)
    ok = compare_groups(diff, m, i);
  return ok && etf_diff_phases(diff, m->sides, m->pair_of_group) && fill_gate(diff);
}

etf_status etf_diff_build(etf_diff *diff, etf_report *before, etf_report *after,
                          etf_evidence evidence, etf_error *error) {
  *diff = (etf_diff){.evidence = evidence,

                     .by = after->options.by,
                     .traces = {before->trace, after->trace}};
  if (!before->summary.runs || !after->summary.runs)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "the %s dump holds no finished run",
                    before->summary.runs ? "second" : "first");
  matcher m = {.sides = {before, after}};
  bool ok = compare_latencies(diff, &m) && etf_diff_rows(diff, m.sides, m.pair_of_group) &&
            etf_diff_sizes(diff, m.sides) && etf_diff_outputs(diff, m.sides, &m.groups) &&
            etf_diff_add_notes(diff, m.sides);
  free_matcher(&m);
  if (!ok)
    return ETF_NO_MEMORY(error);
  return diff->latency.verdict
             ? ETF_OK
             : ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                        "the two dumps have no label in common, or no group of runs that can be "
                        "paired; choose one with --block, --method or --only-runs");
}

void etf_diff_free(etf_diff *diff) {
  etf_notes_free(&diff->notes);
  etf_notes_free(&diff->reasons);
  free(diff->labels.items);
  free(diff->clusters.items);
  free(diff->phases.items);
  free(diff->gated.items);
  free(diff->outputs.items);
  free(diff->rows.items);
  free(diff->foreign_rows.items);
}
