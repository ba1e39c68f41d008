// Latency, framework tax and the tracer's own cost, for each label and for the whole trace.
#include "analyze/report.h"

#include <math.h>
#include <stdlib.h>

typedef struct totals {
  etf_samples detailed, plain;
  double latency_us, kernels_us, delegates_us, spans, work_spans;
} totals;

static bool add_run(totals *sums, etf_summary *summary, const etf_run_row *run) {
  if (!summary->runs++)
    summary->first_run_us = run->latency_us;
  if (!run->has_detail)
    return ETF_APPEND(sums->plain, run->latency_us);
  sums->latency_us += run->latency_us;
  sums->kernels_us += run->kernels_us;
  sums->delegates_us += run->delegates_us;
  sums->spans += (double)run->spans;
  sums->work_spans += run->work_spans;
  return ETF_APPEND(sums->detailed, run->latency_us);
}

static double percent_within_range(double part, double whole) {
  return fmin(fmax(100 * part / whole, 0), 100);
}

// The two kinds of run differ by what the spans cost. Part of that lies within the operators'
// own spans rather than in the framework's time: at least nothing, at most one span's cost each,
// and by estimate half of it, which is the stretch between the span's two clock readings.
static void estimate_tracer_cost(etf_summary *summary, totals *sums) {
  double detailed_us = etf_distribution_of(&sums->detailed).p50, true_us = summary->latency_us.p50;
  if (!(true_us > 0 && detailed_us > 0 && sums->spans > 0))
    return;
  double cost_us = fmax(detailed_us - true_us, 0), runs = (double)sums->detailed.count;
  summary->tracer_ns_per_span = 1000 * cost_us * runs / sums->spans;
  summary->tracer_percent = 100 * cost_us / detailed_us;
  summary->tracer_cost_is_clear =
      cost_us > 0 && etf_samples_differ(&sums->detailed, &sums->plain, ETF_SIGNIFICANCE);
  double framework_us = summary->framework_tax_percent / 100 * detailed_us - cost_us;
  double within_us = cost_us * sums->work_spans / sums->spans;
  summary->tax_low_percent = percent_within_range(framework_us, true_us);
  summary->tax_estimate_percent = percent_within_range(framework_us + within_us / 2, true_us);
  summary->tax_high_percent = percent_within_range(framework_us + within_us, true_us);
}

static void finish(etf_summary *summary, totals *sums, bool one_kind_of_work) {
  bool has_both = sums->plain.count && sums->detailed.count;
  etf_samples *latencies = sums->plain.count ? &sums->plain : &sums->detailed;
  summary->detailed_runs = (int64_t)sums->detailed.count;
  summary->latency_runs = (int64_t)latencies->count;
  summary->latency_us = etf_distribution_of(latencies);
  double whole_us = sums->latency_us > 0 ? sums->latency_us : NAN;
  summary->kernels_percent = 100 * sums->kernels_us / whole_us;
  summary->delegates_percent = 100 * sums->delegates_us / whole_us;
  summary->framework_tax_percent =
      100 * fmax(sums->latency_us - sums->kernels_us - sums->delegates_us, 0) / whole_us;
  summary->tracer_ns_per_span = summary->tracer_percent = NAN;
  summary->tax_estimate_percent = summary->tax_low_percent = summary->tax_high_percent = NAN;
  if (!summary->runs)
    summary->first_run_us = NAN;
  if (has_both && one_kind_of_work)
    estimate_tracer_cost(summary, sums);
  summary->latencies = *latencies;
  free(latencies == &sums->plain ? sums->detailed.items : sums->plain.items);
}

static void finish_row(etf_row *row, const etf_summary *summary, const totals *sums) {
  double runs = (double)summary->detailed_runs;
  if (row->kind == ETF_ROW_FOREIGN)
    row->total_us = row->self_us = NAN;
  row->calls_per_run = (double)row->calls / runs;
  row->per_run_us = row->total_us / runs;
  row->share_percent = sums->latency_us > 0 ? 100 * row->total_us / sums->latency_us : NAN;
  row->call_us = etf_distribution_of(&row->samples);
}

// What a row's children leave over becomes a row too, so that the children add up to it.
static bool add_unattributed_rows(etf_rows *rows) {
  for (size_t i = 0, count = rows->count; i < count; i++) {
    etf_row *parent = &rows->items[i];
    if (!parent->has_children)
      continue;
    const etf_text name = etf_text_of("unattributed");
    const etf_row rest = {.label = parent->label,
                          .name = name,
                          .title = name,
                          .chain = parent->chain,
                          .instruction = parent->instruction,
                          .calls = parent->calls,
                          .total_us = parent->self_us,
                          .self_us = parent->self_us,
                          .foreign_ticks = NAN,
                          .kind = ETF_ROW_UNATTRIBUTED,
                          .label_index = parent->label_index,
                          .parent = (uint32_t)i,
                          .number = (uint32_t)rows->count};
    parent->self_us = 0;
    if (!ETF_APPEND(*rows, rest))
      return false;
  }
  return true;
}

etf_status etf_report_summarise(etf_report *report, etf_error *error) {
  size_t label_count = report->labels.count;
  totals *sums = calloc(label_count + 1, sizeof *sums);
  if (!sums)
    return ETF_NO_MEMORY(error);
  bool ok = add_unattributed_rows(&report->rows);
  for (size_t i = 0; ok && i < report->runs.count; i++) {
    const etf_run_row *run = &report->runs.items[i];
    ok = add_run(&sums[run->label_index], &report->labels.items[run->label_index], run) &&
         add_run(&sums[label_count], &report->summary, run);
  }
  for (size_t i = 0; i < label_count; i++) {
    report->labels.items[i].load_us = NAN;
    finish(&report->labels.items[i], &sums[i], true);
  }
  // Across labels, the two kinds of run may not have done the same work.
  finish(&report->summary, &sums[label_count], label_count == 1);
  if (label_count == 1)
    report->summary.label = report->labels.items[0].label;
  for (size_t i = 0; ok && i < report->rows.count; i++) {
    etf_row *row = &report->rows.items[i];
    finish_row(row, &report->labels.items[row->label_index], &sums[row->label_index]);
  }
  free(sums);
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}
