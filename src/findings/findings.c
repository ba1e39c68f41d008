// Applies the rules to each group. An operator's time counts for the first finding that claims it.
#include "findings/rules.h"
#include "read/trace.h"

#include <stdlib.h>

// `unstable` stands last, since it puts the mean run in place of the typical one.
static const struct {
  const char *name;
  void (*find)(etf_case *c);
} rules[] = {{"constant_work", etf_find_constant_work},
             {"whole_cache", etf_find_whole_cache},
             {"all_logits", etf_find_all_logits},
             {"split_delegate", etf_find_split_delegate},
             {"conversions", etf_find_conversions},
             {"framework_bound", etf_find_framework_bound},
             {"not_delegated", etf_find_not_delegated},
             {"weight_bound", etf_find_weight_bound},
             {"compute_bound", etf_find_compute_bound},
             {"oversized_bound", etf_find_oversized_bound},
             {"unstable", etf_find_unstable}};

static void measure_run(etf_case *c) {
  const etf_summary *group = c->group;
  const double tracer_us =
      group->tracer.is_clear ? group->tracer.percent / 100 * group->typical.us : 0;
  double instructions = 0;
  for (size_t i = 0; i < c->site_count; i++)
    instructions += c->sites[i].is_event ? 0 : c->sites[i].calls;
  c->whole_us = group->typical.us - tracer_us - fmax(group->typical.xnnpack.bookkeeping_us, 0);
  c->dispatch_us = fmax(group->typical.traced_framework_us - tracer_us, 0) / fmax(instructions, 1);
}

// A host's clock counts nanoseconds, and a board's its own cycles.
static void find_target(etf_case *c) {
  const etf_report *report = c->report;
  c->uses_xnnpack = etf_has_site(c, ETF_XNNPACK_BACKEND);
  c->is_on_a_board = report->trace->is_from_arm_runner || report->rate_is_guessed ||
                     (report->tick_hz < 1e9 && !report->trace->context.data) ||
                     etf_has_site(c, "cortex_m::") || etf_has_site(c, "EthosU");
  c->is_on_a_board &= !c->uses_xnnpack;
}

static int compare_sites(const void *left, const void *right) {
  const etf_site *a = left, *b = right;
  if (a->group != b->group)
    return a->group < b->group ? -1 : 1;
  if (a->index != b->index)
    return a->index < b->index ? -1 : 1;
  return (a->number < b->number) - (a->number > b->number);
}

static int compare_runs(const void *left, const void *right) {
  const etf_run_row *a = *(const etf_run_row *const *)left, *b = *(const etf_run_row *const *)right;
  if (a->label_index != b->label_index)
    return a->label_index < b->label_index ? -1 : 1;
  return (a->run > b->run) - (a->run < b->run);
}

static int compare_findings(const void *left, const void *right) {
  const etf_finding *a = left, *b = right;
  if (a->gain_percent != b->gain_percent)
    return a->gain_percent > b->gain_percent ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

static bool apply_rules(etf_report *report, etf_findings *findings, const etf_run_row **runs) {
  etf_case c = {report, findings};
  etf_site no_site; // Rules add a count to `sites`, which C forbids for a null pointer.
  for (size_t i = 0, site = 0, run = 0; i < report->labels.count; i++) {
    c.group = &report->labels.items[i];
    c.sites = site < report->sites.count ? &report->sites.items[site] : &no_site;
    for (c.site_count = 0; site < report->sites.count && report->sites.items[site].group == i;
         site++)
      c.site_count++;
    c.runs = runs + run;
    for (c.run_count = 0; run < report->runs.count && runs[run]->label_index == i; run++)
      c.run_count++;
    if (c.group->runs_with_tensors) // The copying would pass for the framework's time.
      continue;
    measure_run(&c);
    find_target(&c);
    for (size_t k = 0; k < ETF_COUNT_OF(rules); k++) {
      c.rule = rules[k].name;
      rules[k].find(&c);
    }
  }
  return !c.out_of_memory;
}

// The same advice for another group of one method would only push other advice off the screen.
static void choose_shown(etf_findings *findings) {
  for (const etf_finding *one = findings->all.items;
       one != ETF_END_OF(findings->all) && findings->shown_count < ETF_SHOWN_FINDINGS; one++) {
    bool is_new = true;
    for (size_t i = 0; i < findings->shown_count; i++)
      is_new &= findings->shown[i]->advice != one->advice ||
                !etf_text_same(findings->shown[i]->group.model, one->group.model) ||
                !etf_text_same(findings->shown[i]->group.method, one->group.method);
    if (is_new)
      findings->shown[findings->shown_count++] = one;
  }
}

static bool find(etf_report *report, etf_findings *findings) {
  const etf_run_row **runs = (const etf_run_row **)calloc(report->runs.count + 1, sizeof *runs);
  if (!runs)
    return false;
  for (size_t i = 0; i < report->runs.count; i++)
    runs[i] = &report->runs.items[i];
  if (report->labels.count > 1)
    qsort((void *)runs, report->runs.count, sizeof *runs, compare_runs);
  ETF_SORT(report->sites, compare_sites);
  const bool ok = apply_rules(report, findings, runs);
  free((void *)runs);
  ETF_SORT(findings->all, compare_findings);
  choose_shown(findings);
  return ok;
}

etf_status etf_explain(etf_explained *result, const etf_trace *trace, etf_report_options options,
                       etf_error *error) {
  options.explains = true;
  result->findings = (etf_findings){0};
  const etf_status status = etf_report_measure(&result->report, trace, &options, error);
  if (status != ETF_OK)
    return status;
  if (!find(&result->report, &result->findings))
    return ETF_NO_MEMORY(error);
  return etf_report_arrange(&result->report, error);
}

void etf_explained_free(etf_explained *result) {
  etf_report_free(&result->report);
  free(result->findings.all.items);
}
