// A row's figures a run and a call, once its group's runs are summed up.
#include "record/hash.h"
#include "report/columns.h"
#include "report/steps.h"

#include <stdlib.h>

// What a row's children leave over becomes a row too, so that the children add up to it.
static bool add_unattributed_rows(etf_report *report) {
  for (size_t i = 0, count = report->rows.count; i < count; i++) {
    const etf_row *parent = &report->rows.items[i];
    if (!parent->has_children || parent->kind == ETF_ROW_MODULE)
      continue;
    const etf_text name = etf_text_of("unattributed");
    const etf_row rest = {.name = name,
                          .title = name,
                          .chain = parent->chain,
                          .instruction = parent->instruction,
                          .depth = ETF_ABSENT,
                          .kind = ETF_ROW_UNATTRIBUTED,
                          .label_index = parent->label_index,
                          .parent = (uint32_t)i,
                          .number = (uint32_t)report->rows.count};
    if (!etf_report_add_row(report, rest))
      return false;
    etf_row_sums *whole = &report->sums.items[i];
    *etf_sums_of(report, &rest) = (etf_row_sums){whole->self, whole->self, whole->calls};
    whole->self = (etf_time_sums){0};
  }
  return true;
}

static void finish_row(etf_row *row, etf_row_sums *sums, etf_summary *summary) {
  etf_clear_numbers(etf_row_columns, row);
  row->group = summary->group;
  summary->identity.operator_bits |= UINT64_C(1)
                                     << etf_hash(row->name.data, row->name.size_bytes, 0) % 64;
  const double calls_each = fmax(sums->module_calls, 1);
  row->calls = (int64_t)((double)sums->calls * calls_each);
  row->calls_per_run = (double)row->calls / (double)summary->detailed_runs;
  const etf_row_amounts amounts = {
      sums->total.all,
      fmax(sums->total.all - sums->total.untypical, 0) / (double)summary->typical.runs,
      etf_distribution_times(etf_distribution_of(&sums->samples), 1 / calls_each)};
  const double us_per_unit = row->kind == ETF_ROW_FOREIGN ? row->foreign.us_per_unit : 1;
  row->total_us = amounts.total * us_per_unit;
  row->self_us = sums->self.all * us_per_unit;
  row->per_run_us = amounts.per_run * us_per_unit;
  row->self_per_run_us =
      fmax(sums->self.all - sums->self.untypical, 0) / (double)summary->typical.runs * us_per_unit;
  row->stall_us =
      (sums->total.stalled - (double)summary->stalls.detailed_runs * amounts.per_run) * us_per_unit;
  row->call_us = etf_distribution_times(amounts.call, us_per_unit);
  if (row->kind == ETF_ROW_FOREIGN)
    row->amounts = amounts;
  else if (summary->typical.us > 0)
    row->share_percent = 100 * row->per_run_us / summary->typical.us;
}

// Of the work that the group has in the same unit. Totals would count it again.
static bool share_within_units(etf_rows *rows) {
  etf_dictionary units = {0};
  etf_samples sums = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < 2 * rows->count; i++) {
    etf_row *row = &rows->items[i % rows->count];
    if (row->kind != ETF_ROW_FOREIGN || row->foreign.is_total || !row->foreign.unit)
      continue;
    char key[32];
    snprintf(key, sizeof key, "%u %s", (unsigned)row->label_index, row->foreign.unit);
    const uint32_t number = etf_dictionary_add(&units, etf_text_of(key));
    ok = number != ETF_NONE && (number < sums.count || ETF_APPEND(sums, 0.0));
    if (ok && i < rows->count)
      sums.items[number] += row->amounts.per_run;
    else if (ok)
      row->share_percent = 100 * row->amounts.per_run / sums.items[number];
  }
  etf_dictionary_free(&units);
  free(sums.items);
  return ok;
}

bool etf_report_finish_rows(etf_report *report) {
  if (!add_unattributed_rows(report))
    return false;
  for (etf_row *row = report->rows.items; row != ETF_END_OF(report->rows); row++)
    finish_row(row, etf_sums_of(report, row), &report->labels.items[row->label_index]);
  return share_within_units(&report->rows);
}
