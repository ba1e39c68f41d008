// Runs the steps that make a report.
#include "report/steps.h"

#include <math.h>
#include <stdlib.h>

static int compare_by_latency(const void *left, const void *right) {
  const etf_run_row *a = left, *b = right;
  if (a->latency_us != b->latency_us)
    return a->latency_us > b->latency_us ? -1 : 1;
  return (a->run > b->run) - (a->run < b->run);
}

static void arrange_runs(etf_report *report) {
  if (report->options.order == ETF_SORT_TIME && report->runs.count)
    qsort(report->runs.items, report->runs.count, sizeof *report->runs.items, compare_by_latency);
  report->summary.hidden_rows = 0;
  if (report->options.top && report->runs.count > report->options.top) {
    report->summary.hidden_rows = (int64_t)(report->runs.count - report->options.top);
    report->runs.count = (size_t)report->options.top;
  }
}

static int compare_loads(const void *left, const void *right) {
  const etf_load_row *a = left, *b = right;
  if (a->self_us != b->self_us)
    return a->self_us > b->self_us ? -1 : 1;
  return etf_text_compare(a->name, b->name);
}

static void find_slowest_operators(etf_report *report) {
  for (etf_summary *group = report->labels.items; group != ETF_END_OF(report->labels); group++)
    group->slowest_operator = (etf_slowest_operator){.us = NAN, .percent = NAN};
  if (report->options.by != ETF_BY_OPERATOR)
    return;
  for (const etf_row *row = report->rows.items; row != ETF_END_OF(report->rows); row++) {
    etf_slowest_operator *slowest = &report->labels.items[row->label_index].slowest_operator;
    const bool is_work =
        !row->has_children && row->kind != ETF_ROW_FOREIGN && row->kind != ETF_ROW_UNATTRIBUTED;
    if (is_work && row->per_run_us > fmax(slowest->us, 0))
      *slowest = (etf_slowest_operator){row->title, row->per_run_us, row->share_percent};
  }
}

etf_status etf_report_arrange(etf_report *report, etf_error *error) {
  find_slowest_operators(report);
  const bool ok = etf_report_arrange_rows(report);
  ETF_SORT(report->load_rows, compare_loads);
  etf_report_add_up_groups(report);
  if (report->options.by == ETF_BY_RUN)
    arrange_runs(report);
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}

etf_status etf_report_check_options(const etf_report_options *options, etf_error *error) {
  if (etf_is_by_layer(options->by) && !etf_have_etrecords(options->selection.models))
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "a dump does not know its layers; pass the model's ETRecord, with --etrecord");
  if ((options->depth || options->folds) && options->by != ETF_BY_MODULE)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "--depth and --fold go with --by module");
  const bool asks_for_work =
      options->shows_work || options->peak_gflop_per_s > 0 || options->peak_gb_per_s > 0;
  if (asks_for_work && !etf_have_programs(options->selection.models))
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "a dump does not know its operators' work; pass the model, with --pte");
  return ETF_OK;
}

etf_status etf_report_measure(etf_report *report, const etf_trace *trace,
                              const etf_report_options *options, etf_error *error) {
  *report = (etf_report){.options = *options, .trace = trace};
  etf_status status = etf_report_check_options(options, error);
  if (status == ETF_OK)
    status = etf_report_collect(report, error);
  if (status != ETF_OK)
    return status;
  if (!etf_report_summarise(report) || !etf_report_finish_rows(report))
    return ETF_NO_MEMORY(error);
  etf_report_explain_stalls(report);
  const bool ok = etf_judge_growth(report) && etf_report_find_scaling(report) &&
                  etf_report_rate_rows(report) && etf_report_add_notes(report);
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}

etf_status etf_report_build(etf_report *report, const etf_trace *trace,
                            const etf_report_options *options, etf_error *error) {
  const etf_status status = etf_report_measure(report, trace, options, error);
  return status == ETF_OK ? etf_report_arrange(report, error) : status;
}

void etf_report_free(etf_report *report) {
  for (size_t i = 0; i < report->labels.count; i++) {
    free(report->labels.items[i].latency.samples.items);
    free(report->labels.items[i].latency.detailed_samples.items);
  }
  free(report->labels.items);
  for (etf_row_sums *sums = report->sums.items; sums != ETF_END_OF(report->sums); sums++) {
    free(sums->samples.items);
    free(sums->timings.items);
    free(sums->at_position[0].items);
    free(sums->at_position[1].items);
  }
  free(report->sums.items);
  free(report->rows.items);
  free(report->foreign_rows.items);
  free(report->runs.items);
  free(report->llms.items);
  free(report->generations.items);
  free(report->scaling.items);
  free(report->growing_rows.items);
  free(report->sites.items);
  free(report->load_rows.items);
  free(report->allocators.items);
  etf_notes_free(&report->notes);
  etf_describer_free(&report->describer);
}
