// Latency and the split of time, for each group.
#include "report/steps.h"

#include "report/columns.h"
#include "report/tracer_cost.h"

#include <math.h>
#include <stdlib.h>

typedef struct totals {
  etf_samples detailed, plain;
  etf_run_row typical; // The sum of such runs.
  bool has_xnnpack, has_places;
  etf_samples bookkeeping;
  etf_tracer_evidence evidence;
} totals;

static bool add_typical_run(totals *sums, etf_summary *summary, const etf_run_row *run) {
  summary->typical.runs++;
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
    summary->latency.first_run_us = run->latency_us;
  summary->stalls.runs += run->is_stalled;
  summary->runs_with_tensors += run->has_inner_values;
  if (!run->has_detail)
    return ETF_APPEND(sums->plain, run->latency_us);
  summary->stalls.detailed_runs += run->is_stalled;
  return ETF_APPEND(sums->detailed, run->latency_us) &&
         (run->is_untypical || add_typical_run(sums, summary, run));
}

// In percent of a typical run with no tracer.
static void describe_split(etf_summary *group, totals *sums, double tick_hz) {
  const etf_run_row *sum = &sums->typical;
  const double runs = (double)group->typical.runs;
  const etf_split traced = {sum->kernels_us / runs, sum->delegates_us / runs,
                            fmax(sum->latency_us - sum->kernels_us - sum->delegates_us, 0) / runs};
  group->typical.traced_framework_us = traced.framework_us;
  const etf_split cost = etf_find_tracer_cost(group, &sums->evidence, traced, tick_hz);
  const double whole_us =
      group->typical.us - cost.kernels_us - cost.delegates_us - cost.framework_us;
  if (!(whole_us > 0))
    return;
  group->typical.kernels_percent = 100 * (traced.kernels_us - cost.kernels_us) / whole_us;
  group->typical.delegates_percent = 100 * (traced.delegates_us - cost.delegates_us) / whole_us;
  group->typical.framework_percent = 100 * (traced.framework_us - cost.framework_us) / whole_us;
}

static void describe_typical_run(etf_summary *summary, totals *sums) {
  const etf_run_row *sum = &sums->typical;
  const double runs = summary->typical.runs ? (double)summary->typical.runs : NAN;
  summary->typical.us = sum->latency_us / runs;
  summary->slowest.us = summary->slowest.name.data ? summary->slowest.total_us / runs : NAN;
  summary->slowest.percent = 100 * summary->slowest.us / summary->typical.us;
  summary->typical.unplaced_us = sums->has_places ? sum->unplaced_us / runs : NAN;
  const double xnnpack_runs = sums->has_xnnpack ? runs : NAN;
  summary->typical.xnnpack = (etf_xnnpack_cost){
      sums->bookkeeping.count ? sum->xnnpack.bookkeeping_us / runs : NAN,
      sum->xnnpack.rounding_us / xnnpack_runs, sum->xnnpack.rest_us / xnnpack_runs};
  const double estimate_us = summary->latency.us.p50 - etf_distribution_of(&sums->bookkeeping).p50;
  summary->latency.estimate_us =
      estimate_us > 0 && !summary->latency.is_untraced ? estimate_us : NAN;
}

static void finish(etf_summary *summary, totals *sums) {
  bool has_both = sums->plain.count && sums->detailed.count;
  // Runs of no known method stand for nothing but themselves.
  etf_samples *latencies = sums->plain.count && !(has_both && summary->identity.is_unplaced)
                               ? &sums->plain
                               : &sums->detailed;
  summary->detailed_runs = (int64_t)sums->detailed.count;
  summary->latency.runs = (int64_t)latencies->count;
  summary->latency.us = etf_distribution_of(latencies);
  // A delegate profiles itself whenever there is a tracer, even in a run without detail.
  summary->latency.includes_tracer =
      latencies == &sums->detailed ||
      (summary->identity.has_delegates && !summary->latency.is_untraced);
  describe_typical_run(summary, sums);
  free(sums->bookkeeping.items);
  summary->latency.samples = *latencies;
  if (latencies == &sums->plain)
    summary->latency.detailed_samples = sums->detailed;
  else
    free(sums->plain.items);
}

bool etf_report_summarise(etf_report *report) {
  totals *sums = calloc(report->labels.count + 1, sizeof *sums);
  if (!sums)
    return false;
  bool ok = true;
  for (size_t i = 0; i < report->labels.count; i++)
    etf_clear_numbers(etf_summary_columns, &report->labels.items[i]);
  for (size_t i = 0; ok && i < report->runs.count; i++) {
    const etf_run_row *run = &report->runs.items[i];
    ok = add_run(&sums[run->label_index], &report->labels.items[run->label_index], run) &&
         etf_tracer_evidence_add(&sums[run->label_index].evidence, run);
  }
  for (size_t i = 0; i < report->labels.count; i++) {
    etf_summary *group = &report->labels.items[i];
    finish(group, &sums[i]);
    describe_split(group, &sums[i], report->tick_hz);
    etf_tracer_evidence_free(&sums[i].evidence);
    group->latency.clusters = etf_find_clusters(&group->latency.samples, etf_is_same_work(group));
  }
  free(sums);
  return ok;
}

// Several groups have no latency and no split in common, so only their counts add up.
void etf_report_add_up_groups(etf_report *report) {
  etf_summary *whole = &report->summary;
  *whole = (etf_summary){.group.number = ETF_ABSENT,
                         .identity.method_number = ETF_ABSENT,
                         .scaling.threads = ETF_ABSENT};
  etf_clear_numbers(etf_summary_columns, whole);
  for (const etf_summary *one = report->labels.items; one != ETF_END_OF(report->labels); one++) {
    whole->runs += one->runs;
    whole->detailed_runs += one->detailed_runs;
    whole->latency.runs += one->latency.runs;
    whole->stalls.runs += one->stalls.runs;
    whole->typical.runs += one->typical.runs;
    whole->runs_with_tensors += one->runs_with_tensors;
    whole->hidden_rows += one->hidden_rows;
    whole->hidden_foreign_rows += one->hidden_foreign_rows;
    whole->identity.is_unplaced |= one->identity.is_unplaced;
    whole->latency.includes_tracer |= one->latency.includes_tracer;
    whole->typical.includes_tracer |= one->typical.includes_tracer;
  }
  if (report->labels.count == 1)
    *whole = report->labels.items[0];
  whole->load_us = report->loads ? report->load_us : NAN;
}
