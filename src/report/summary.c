// Latency and the split of time, for each group and for the whole trace.
#include "report/tracer_cost.h"

#include <math.h>
#include <stdlib.h>

typedef struct totals {
  etf_samples detailed, plain;
  double latency_us, kernels_us, delegates_us;
  etf_run_row typical; // The sum of such runs.
  bool has_xnnpack, has_places;
  etf_samples bookkeeping;
  etf_tracer_evidence evidence;
  etf_split tracer, typical_tracer; // Its part of all runs with detail, and of the typical ones.
} totals;

static bool add_typical_run(totals *sums, etf_summary *summary, const etf_run_row *run) {
  summary->typical_runs++;
  sums->typical.latency_us += run->latency_us;
  sums->typical.kernels_us += run->kernels_us;
  sums->typical.delegates_us += run->delegates_us;
  sums->has_places |= !isnan(run->unplaced_us);
  sums->typical.unplaced_us += fmax(run->unplaced_us, 0);
  if (isnan(run->xnnpack.rounding_us))
    return true;
  sums->has_xnnpack = true;
  sums->typical.xnnpack.bookkeeping_us += fmax(run->xnnpack.bookkeeping_us, 0);
  sums->typical.xnnpack.rounding_us += run->xnnpack.rounding_us;
  sums->typical.xnnpack.rest_us += run->xnnpack.rest_us;
  return isnan(run->xnnpack.bookkeeping_us) ||
         ETF_APPEND(sums->bookkeeping, run->xnnpack.bookkeeping_us);
}

static bool add_run(totals *sums, etf_summary *summary, const etf_run_row *run) {
  if (!summary->runs++)
    summary->first_run_us = run->latency_us;
  summary->stalled_runs += run->is_stalled;
  summary->runs_with_tensors += run->has_inner_values;
  if (!run->has_detail)
    return ETF_APPEND(sums->plain, run->latency_us);
  sums->latency_us += run->latency_us;
  sums->kernels_us += run->kernels_us;
  sums->delegates_us += run->delegates_us;
  summary->stalled_detailed_runs += run->is_stalled;
  return ETF_APPEND(sums->detailed, run->latency_us) &&
         (run->is_untypical || add_typical_run(sums, summary, run));
}

static etf_split split_of(double latency_us, double kernels_us, double delegates_us) {
  return (etf_split){kernels_us, delegates_us, fmax(latency_us - kernels_us - delegates_us, 0)};
}

static void add_split(etf_split *sum, etf_split one, double times) {
  sum->kernels_us += times * one.kernels_us;
  sum->delegates_us += times * one.delegates_us;
  sum->framework_us += times * one.framework_us;
}

// In percent of a run with no tracer.
static void share_out(double latency_us, etf_split parts, etf_split tracer,
                      double *const percents[3]) {
  const double whole_us =
      latency_us - tracer.kernels_us - tracer.delegates_us - tracer.framework_us;
  add_split(&parts, tracer, -1);
  const double parts_us[] = {parts.kernels_us, parts.delegates_us, parts.framework_us};
  for (size_t i = 0; i < 3; i++)
    *percents[i] = whole_us > 0 ? 100 * fmax(parts_us[i], 0) / whole_us : NAN;
}

static void describe_split(etf_summary *summary, const totals *sums) {
  const etf_run_row *typical = &sums->typical;
  share_out(sums->latency_us, split_of(sums->latency_us, sums->kernels_us, sums->delegates_us),
            sums->tracer,
            (double *[]){&summary->kernels_percent, &summary->delegates_percent,
                         &summary->framework_tax_percent});
  share_out(typical->latency_us,
            split_of(typical->latency_us, typical->kernels_us, typical->delegates_us),
            sums->typical_tracer,
            (double *[]){&summary->typical_kernels_percent, &summary->typical_delegates_percent,
                         &summary->typical_tax_percent});
}

static void take_tracer_out(etf_summary *group, totals *own, totals *whole, double tick_hz) {
  const etf_run_row *sum = &own->typical;
  const double typical_runs = (double)group->typical_runs;
  etf_split typical = {0};
  add_split(&typical, split_of(sum->latency_us, sum->kernels_us, sum->delegates_us),
            1 / typical_runs);
  group->traced_framework_us = typical.framework_us;
  const etf_split cost = etf_find_tracer_cost(group, &own->evidence, typical, tick_hz);
  totals *const both[] = {own, whole};
  for (size_t i = 0; i < 2; i++) {
    add_split(&both[i]->tracer, cost, (double)group->detailed_runs);
    add_split(&both[i]->typical_tracer, cost, typical_runs);
  }
}

static void describe_typical_run(etf_summary *summary, totals *sums) {
  const etf_run_row *sum = &sums->typical;
  const double runs = summary->typical_runs ? (double)summary->typical_runs : NAN;
  summary->typical_us = sum->latency_us / runs;
  summary->unplaced_us = sums->has_places ? sum->unplaced_us / runs : NAN;
  const double xnnpack_runs = sums->has_xnnpack ? runs : NAN;
  summary->xnnpack = (etf_xnnpack_cost){
      sums->bookkeeping.count ? sum->xnnpack.bookkeeping_us / runs : NAN,
      sum->xnnpack.rounding_us / xnnpack_runs, sum->xnnpack.rest_us / xnnpack_runs};
  const double estimate_us = summary->latency_us.p50 - etf_distribution_of(&sums->bookkeeping).p50;
  summary->latency_estimate_us = estimate_us > 0 && !summary->is_untraced ? estimate_us : NAN;
}

// As JSON, and absent for one cluster.
static bool list_clusters(etf_report *report, etf_summary *summary) {
  summary->clusters = etf_find_clusters(&summary->latencies, etf_is_same_work(summary));
  if (summary->clusters.count < 2)
    return true;
  etf_printer out = {0};
  for (size_t i = 0; i < summary->clusters.count; i++) {
    etf_printf(&out, "%s{\"runs\": %zu, \"latency_p50_us\": ", i ? ", " : "[",
               summary->clusters.items[i].runs);
    etf_print_number(&out, summary->clusters.items[i].p50_us);
    etf_print(&out, "}");
  }
  etf_print(&out, "]");
  if (!out.error)
    summary->cluster_list = etf_dictionary_keep(&report->describer.texts, etf_printed(&out));
  free(out.bytes.items);
  return summary->cluster_list.data != NULL;
}

static void finish(etf_summary *summary, totals *sums, bool one_kind_of_work) {
  bool has_both = sums->plain.count && sums->detailed.count;
  // Runs of no known method stand for nothing but themselves.
  etf_samples *latencies =
      sums->plain.count && !(has_both && summary->is_unplaced) ? &sums->plain : &sums->detailed;
  summary->detailed_runs = (int64_t)sums->detailed.count;
  summary->latency_runs = (int64_t)latencies->count;
  summary->latency_us = etf_distribution_of(latencies);
  // A delegate profiles itself whenever there is a tracer, even in a run without detail.
  summary->latency_includes_tracer =
      latencies == &sums->detailed || (summary->has_delegates && !summary->is_untraced);
  summary->detailed_us = sums->latency_us;
  summary->tracer_ns_per_span = summary->tracer_percent = NAN;
  summary->tax_low_percent = summary->tax_high_percent = NAN;
  if (!summary->runs)
    summary->first_run_us = NAN;
  describe_typical_run(summary, sums);
  if (!one_kind_of_work)
    summary->latency_estimate_us = NAN;
  free(sums->bookkeeping.items);
  summary->latencies = *latencies;
  if (latencies == &sums->plain)
    summary->detailed_latencies = sums->detailed;
  else
    free(sums->plain.items);
}

etf_status etf_report_summarise(etf_report *report, etf_error *error) {
  size_t label_count = report->labels.count;
  totals *sums = calloc(label_count + 1, sizeof *sums);
  if (!sums)
    return ETF_NO_MEMORY(error);
  bool ok = true;
  for (size_t i = 0; ok && i < report->runs.count; i++) {
    const etf_run_row *run = &report->runs.items[i];
    ok = add_run(&sums[run->label_index], &report->labels.items[run->label_index], run) &&
         add_run(&sums[label_count], &report->summary, run) &&
         etf_tracer_evidence_add(&sums[run->label_index].evidence, run);
  }
  for (size_t i = 0; i < label_count; i++) {
    etf_summary *group = &report->labels.items[i];
    group->load_us = NAN;
    finish(group, &sums[i], true);
    take_tracer_out(group, &sums[i], &sums[label_count], report->tick_hz);
    etf_tracer_evidence_free(&sums[i].evidence);
    describe_split(group, &sums[i]);
    ok = ok && list_clusters(report, group);
    report->summary.is_unplaced |= group->is_unplaced;
  }
  etf_report_explain_stalls(report);
  report->summary.group.number = report->summary.method_number = ETF_ABSENT;
  // Across groups, the two kinds of run may not have done the same work.
  finish(&report->summary, &sums[label_count], false);
  describe_split(&report->summary, &sums[label_count]);
  for (size_t i = 0; i < label_count; i++) {
    report->summary.latency_includes_tracer |= report->labels.items[i].latency_includes_tracer;
    report->summary.split_includes_tracer |= report->labels.items[i].split_includes_tracer;
  }
  if (label_count == 1) {
    const etf_summary whole = report->summary;
    report->summary = report->labels.items[0];
    report->summary.load_us = whole.load_us;
    report->summary.latencies = whole.latencies;
    report->summary.detailed_latencies = whole.detailed_latencies;
  }
  ok = ok && etf_report_finish_rows(report);
  free(sums);
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}
