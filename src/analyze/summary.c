// Latency, framework tax and the tracer's own cost, for each group and for the whole trace.
#include "analyze/groups.h"

#include <math.h>
#include <stdlib.h>

typedef struct totals {
  etf_samples detailed, plain;
  double latency_us, kernels_us, delegates_us, spans, work_spans;
  etf_run_row typical; // The sum of such runs.
  bool has_xnnpack, has_places;
  etf_samples bookkeeping;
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
  sums->spans += (double)run->spans;
  sums->work_spans += run->work_spans;
  summary->stalled_detailed_runs += run->is_stalled;
  return ETF_APPEND(sums->detailed, run->latency_us) &&
         (run->is_untypical || add_typical_run(sums, summary, run));
}

static double percent_within_range(double part, double whole) {
  return fmin(fmax(100 * part / whole, 0), 100);
}

// The two kinds of run differ by what the spans cost. Part of that lies within the operators'
// own spans rather than in the framework's time: at least nothing, at most one span's cost each,
// and by estimate half of it, which is the stretch between the span's two clock readings.
static void estimate_tracer_cost(etf_summary *summary, totals *sums, double tick_hz) {
  double detailed_us = etf_distribution_of(&sums->detailed).p50, true_us = summary->latency_us.p50;
  // What a delegate spends on profiling itself is no span's cost.
  if (summary->is_untraced && sums->bookkeeping.count)
    detailed_us -= etf_distribution_of(&sums->bookkeeping).p50;
  if (!(true_us > 0 && detailed_us > 0 && sums->spans > 0))
    return;
  double cost_us = fmax(detailed_us - true_us, 0), runs = (double)sums->detailed.count;
  const double traced_framework_us = summary->typical_tax_percent / 100 * summary->typical_us;
  const bool is_clear =
      cost_us > 0 && etf_samples_differ(&sums->detailed, &sums->plain, ETF_SIGNIFICANCE);
  if (cost_us > etf_most_tracer_us(traced_framework_us, sums->spans / runs, tick_hz)) {
    summary->kinds_differ_otherwise = is_clear;
    return;
  }
  summary->tracer_ns_per_span = 1000 * cost_us * runs / sums->spans;
  summary->tracer_percent = 100 * cost_us / detailed_us;
  summary->tracer_cost_is_clear = is_clear;
  double framework_us = summary->typical_tax_percent / 100 * detailed_us - cost_us;
  double within_us = cost_us * sums->work_spans / sums->spans;
  summary->tax_low_percent = percent_within_range(framework_us, true_us);
  summary->tax_estimate_percent = percent_within_range(framework_us + within_us / 2, true_us);
  summary->tax_high_percent = percent_within_range(framework_us + within_us, true_us);
}

static void describe_typical_run(etf_summary *summary, totals *sums) {
  const etf_run_row *sum = &sums->typical;
  const double runs = summary->typical_runs ? (double)summary->typical_runs : NAN;
  const double whole_us = sum->latency_us > 0 ? sum->latency_us : NAN;
  summary->typical_us = sum->latency_us / runs;
  summary->typical_kernels_percent = 100 * sum->kernels_us / whole_us;
  summary->typical_delegates_percent = 100 * sum->delegates_us / whole_us;
  summary->typical_tax_percent =
      100 * fmax(sum->latency_us - sum->kernels_us - sum->delegates_us, 0) / whole_us;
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

static void finish(etf_summary *summary, totals *sums, bool one_kind_of_work, double tick_hz) {
  bool has_both = sums->plain.count && sums->detailed.count;
  // Runs of no known method stand for nothing but themselves.
  etf_samples *latencies =
      sums->plain.count && !(has_both && summary->is_unplaced) ? &sums->plain : &sums->detailed;
  summary->detailed_runs = (int64_t)sums->detailed.count;
  summary->latency_runs = (int64_t)latencies->count;
  summary->latency_us = etf_distribution_of(latencies);
  double whole_us = sums->latency_us > 0 ? sums->latency_us : NAN;
  summary->detailed_us = sums->latency_us;
  summary->kernels_percent = 100 * sums->kernels_us / whole_us;
  summary->delegates_percent = 100 * sums->delegates_us / whole_us;
  summary->framework_tax_percent =
      100 * fmax(sums->latency_us - sums->kernels_us - sums->delegates_us, 0) / whole_us;
  summary->tracer_ns_per_span = summary->tracer_percent = NAN;
  summary->tax_estimate_percent = summary->tax_low_percent = summary->tax_high_percent = NAN;
  if (!summary->runs)
    summary->first_run_us = NAN;
  describe_typical_run(summary, sums);
  if (!one_kind_of_work)
    summary->latency_estimate_us = NAN;
  else if (has_both)
    estimate_tracer_cost(summary, sums, tick_hz);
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
         add_run(&sums[label_count], &report->summary, run);
  }
  for (size_t i = 0; i < label_count; i++) {
    etf_summary *group = &report->labels.items[i];
    group->load_us = NAN;
    finish(group, &sums[i], true, report->tick_hz);
    ok = ok && list_clusters(report, group);
    report->summary.is_unplaced |= group->is_unplaced;
  }
  etf_report_explain_stalls(report);
  report->summary.group.number = report->summary.method_number = ETF_ABSENT;
  // Across groups, the two kinds of run may not have done the same work.
  finish(&report->summary, &sums[label_count], false, report->tick_hz);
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
