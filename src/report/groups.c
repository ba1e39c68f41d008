// A run that says nothing of itself, and has no detail, starts out with its label's first method.
// It stays there only if that is the label's one method, and its latency could be that method's.
#include "report/groups.h"

#include <stdlib.h>

typedef struct group_key {
  uint32_t label, method, shapes, method_number, model_number;
} group_key;

static etf_text kept(etf_report *report, etf_text text) {
  if (!text.data)
    return text;
  const etf_text copy = etf_dictionary_keep(&report->describer.texts, text);
  report->describer.failed |= !copy.data;
  return copy;
}

static void take_identity(etf_report *report, etf_summary *summary, const etf_identity *identity) {
  summary->group.model = kept(report, identity->model);
  summary->identity.model_number = identity->model_number;
  summary->group.method = kept(report, identity->method);
  summary->group.shapes = identity->rare_shapes ? (etf_text){0} : kept(report, identity->shapes);
  summary->identity.shape_words = identity->shape_words;
  summary->identity.candidates = kept(report, identity->candidates);
  summary->identity.pooled_shapes = identity->rare_shapes;
  summary->identity.method_number = identity->method_number ? identity->method_number : ETF_ABSENT;
  summary->identity.fingerprint = identity->fingerprint;
  summary->identity.is_recorded = identity->is_recorded;
  summary->identity.is_after_warm_up = identity->flags & ETF_RUN_AFTER_WARM_UP;
}

static uint32_t group_for(etf_grouper *grouper, etf_report *report, group_key key, etf_text label,
                          const etf_identity *identity) {
  const uint32_t number = etf_dictionary_add(&grouper->keys, ETF_KEY(key));
  if (number != report->labels.count)
    return number;
  etf_summary summary = {.group = {number, label}};
  take_identity(report, &summary, identity);
  return ETF_APPEND(grouper->has_several_methods, false) && ETF_APPEND(report->labels, summary)
             ? number
             : ETF_NONE;
}

static uint32_t find_group(etf_grouper *grouper, etf_report *report, const etf_runs *runs) {
  const etf_identity *identity = &runs->identity;
  const etf_text label = runs->block.name.data ? runs->block.name : etf_text_of("");
  group_key key = {etf_dictionary_add(&grouper->texts, label), ETF_NONE, ETF_NONE, 0,
                   identity->model_number};
  if (identity->is_recorded) {
    key.method = etf_dictionary_add(&grouper->texts, identity->method);
    key.shapes = etf_dictionary_add(&grouper->texts,
                                    identity->rare_shapes ? etf_text_of("rare") : identity->shapes);
  }
  if (key.label == ETF_NONE ||
      (identity->is_recorded && (key.method == ETF_NONE || key.shapes == ETF_NONE)))
    return ETF_NONE;
  const uint32_t first = group_for(grouper, report, key, label, identity);
  if (first == ETF_NONE)
    return first;
  etf_summary *summary = &report->labels.items[first];
  summary->latency.is_untraced |= (identity->flags & ETF_RUN_UNTRACED) != 0;
  if (identity->method_number && summary->identity.method_number == ETF_ABSENT)
    take_identity(report, summary, identity);
  if (!identity->method_number || summary->identity.method_number == identity->method_number)
    return first;
  grouper->has_several_methods.items[first] = true;
  key.method_number = identity->method_number;
  summary->identity.shares_its_name = identity->is_recorded;
  const uint32_t other = group_for(grouper, report, key, label, identity);
  if (other != ETF_NONE)
    report->labels.items[other].identity.shares_its_name = identity->is_recorded;
  return other;
}

uint32_t etf_group_of(etf_grouper *grouper, etf_report *report, const etf_runs *runs) {
  const uint32_t group = find_group(grouper, report, runs);
  if (group == ETF_NONE)
    return group;
  etf_summary *summary = &report->labels.items[group];
  if (runs->has_detail || !summary->identity.files)
    summary->identity.files = runs->model;
  if (summary->identity.model_number)
    summary->identity.model_id =
        runs->identities.models.items[summary->identity.model_number - 1].id;
  summary->identity.may_branch |= etf_role_in(ETF_ROLE_CONTROL, runs->tree.role_mask);
  summary->identity.has_delegates |= etf_role_in(ETF_ROLE_DELEGATE_CALL, runs->tree.role_mask);
  return group;
}

// A group's runs of each kind: without detail, and with it.
typedef struct kinds {
  etf_samples latencies[2];
  etf_clusters clusters[2];
  double spans, framework_us;
  bool has_values, is_recorded, has_begun;
  uint32_t plain_group; // Where those without detail go.
} kinds;

static bool could_be_same_work(kinds *both, double tick_hz) {
  const etf_distribution plain = etf_distribution_of(&both->latencies[0]),
                         detailed = etf_distribution_of(&both->latencies[1]);
  const double runs = (double)both->latencies[1].count;
  const double tracer_us = etf_most_tracer_us(both->framework_us, both->spans, tick_hz) / runs;
  // A few runs may all be cold, or have stalled.
  const bool are_few = both->latencies[1].count < ETF_MIN_CLUSTER_RUNS ||
                       both->latencies[0].count < ETF_MIN_CLUSTER_RUNS;
  const double leeway = are_few ? 20 : 1.5;
  return plain.p10 <= leeway * detailed.p50 &&
         (both->has_values || detailed.p10 <= leeway * plain.p50 + tracer_us);
}

static bool place_plain_runs(const etf_grouper *grouper, etf_report *report, const etf_runs *runs,
                             kinds *both, uint32_t group) {
  both->plain_group = group;
  const bool has_several = grouper->has_several_methods.items[group];
  const bool is_known = both->is_recorded || report->labels.items[group].latency.is_untraced;
  if ((is_known && !has_several) || !both->latencies[0].count)
    return true;
  const bool has_detail = both->latencies[1].count;
  if (!has_several && !runs->saw_other_method &&
      (!has_detail || could_be_same_work(both, report->tick_hz)))
    return true;
  if (!has_detail)
    return report->labels.items[group].identity.is_unplaced = true;
  both->plain_group = (uint32_t)report->labels.count;
  etf_summary unplaced = {.group = {both->plain_group, report->labels.items[group].group.label},
                          .identity.method_number = ETF_ABSENT,
                          .identity.is_unplaced = true};
  if (both->is_recorded) {
    unplaced.group = report->labels.items[group].group;
    unplaced.group.number = both->plain_group;
  }
  return ETF_APPEND(report->labels, unplaced);
}

static void print_title(etf_printer *out, const etf_summary *summary, bool tells_methods_apart) {
  const etf_group *group = &summary->group;
  const bool is_numbered = summary->identity.method_number != ETF_ABSENT && tells_methods_apart;
  const bool has_method = group->method.data || is_numbered || summary->identity.is_unplaced;
  const bool label_is_method = group->method.data && etf_text_same(group->label, group->method);
  if (!label_is_method && !(has_method && etf_text_is(group->label, "Execute"))) {
    etf_print_bytes(out, group->label.data, group->label.size_bytes);
    etf_print(out, has_method ? ", " : "");
  }
  if (group->method.data)
    etf_print_bytes(out, group->method.data, group->method.size_bytes);
  else if (has_method)
    etf_printf(out, is_numbered ? "method %lld" : "method not known",
               (long long)summary->identity.method_number);
  if (summary->identity.pooled_shapes)
    etf_printf(out, " on %s rare shapes", ETF_GROUPED(summary->identity.pooled_shapes));
  else if (group->shapes.data)
    etf_printf(out, " %.*s", (int)group->shapes.size_bytes - 2, group->shapes.data + 1);
  if (summary->identity.shares_its_name)
    etf_printf(out, " of model %lld", (long long)summary->identity.method_number);
  else if (summary->identity.is_unplaced && group->method.data)
    etf_print(out, ", model not known");
}

// Models that have no name, or share one, are numbered in the order in which they first ran.
static void print_model(etf_printer *out, const etf_summary *summary,
                        const etf_identities *recorded) {
  const etf_text name = summary->group.model;
  if (name.data)
    etf_print_bytes(out, name.data, name.size_bytes);
  if (!name.data || recorded->models.items[summary->identity.model_number - 1].has_namesake)
    etf_printf(out, "%s #%u", name.data ? "" : "model", (unsigned)summary->identity.model_number);
  etf_print(out, ": ");
}

static bool name_groups(etf_report *report, const etf_identities *recorded,
                        bool tells_methods_apart) {
  etf_printer out = {0};
  for (size_t i = 0; i < report->labels.count; i++) {
    out.bytes.count = 0;
    etf_print(&out, " ");
    if (report->labels.items[i].identity.model_number && recorded->models.count > 1)
      print_model(&out, &report->labels.items[i], recorded);
    print_title(&out, &report->labels.items[i], tells_methods_apart);
    if (!out.error)
      report->labels.items[i].title = kept(report, etf_text_from(etf_printed(&out), 1));
  }
  free(out.bytes.items);
  return !out.error && !report->describer.failed;
}

// The few runs with detail may form no clusters, where the many others show that a slow run is
// usual.
static bool is_far_slower(const kinds *both, const etf_run_row *run) {
  const etf_clusters *plain = &both->clusters[0];
  return etf_is_stalled(&both->clusters[run->has_detail], run->latency_us) &&
         (plain->count < 2 || etf_is_stalled(plain, run->latency_us));
}

static void settle_run(etf_report *report, kinds *both, etf_run_row *run) {
  if (!run->has_detail)
    run->label_index = both->plain_group;
  const etf_summary *summary = &report->labels.items[run->label_index];
  run->group = summary->group;
  // Where runs did different work, a long one has not stalled; but the first may be cold.
  const bool may_be_cold = !both->has_begun && !summary->identity.is_after_warm_up;
  run->is_untypical = (may_be_cold || !summary->identity.pooled_shapes) &&
                      !summary->identity.is_unplaced && is_far_slower(both, run);
  run->is_stalled = run->is_untypical && !may_be_cold;
  both->has_begun = true;
}

bool etf_groups_settle(etf_grouper *grouper, etf_report *report, const etf_runs *runs) {
  const size_t count = report->labels.count;
  kinds *all = calloc(count + 1, sizeof *all);
  bool ok = all != NULL, tells_methods_apart = false;
  for (size_t i = 0; ok && i < report->runs.count; i++) {
    const etf_run_row *run = &report->runs.items[i];
    kinds *both = &all[run->label_index];
    both->spans += (double)run->spans;
    both->framework_us += fmax(run->framework_us, 0);
    both->has_values |= run->has_values;
    both->is_recorded |= run->is_recorded;
    ok = ETF_APPEND(both->latencies[run->has_detail], run->latency_us);
  }
  for (uint32_t i = 0; all && i < count; i++) {
    ok = ok && place_plain_runs(grouper, report, runs, &all[i], i);
    tells_methods_apart |= grouper->has_several_methods.items[i] || all[i].plain_group != i;
    for (size_t kind = 0; kind < 2; kind++) {
      all[i].clusters[kind] =
          etf_find_clusters(&all[i].latencies[kind], etf_is_same_work(&report->labels.items[i]));
      free(all[i].latencies[kind].items);
    }
  }
  for (size_t i = 0; ok && i < report->runs.count; i++)
    settle_run(report, &all[report->runs.items[i].label_index], &report->runs.items[i]);
  free(all);
  return ok && name_groups(report, &runs->identities, tells_methods_apart);
}

void etf_grouper_free(etf_grouper *grouper) {
  etf_dictionary_free(&grouper->texts);
  etf_dictionary_free(&grouper->keys);
  free(grouper->has_several_methods.items);
}
