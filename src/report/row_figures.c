// A row's figures a run and a call, once its group's runs are summed up.
#include "record/hash.h"
#include "report/report.h"

#include <stdlib.h>

// What a row's children leave over becomes a row too, so that the children add up to it.
static bool add_unattributed_rows(etf_rows *rows) {
  for (size_t i = 0, count = rows->count; i < count; i++) {
    etf_row *parent = &rows->items[i];
    if (!parent->has_children || parent->kind == ETF_ROW_MODULE)
      continue;
    const etf_text name = etf_text_of("unattributed");
    const etf_row rest = {.name = name,
                          .title = name,
                          .chain = parent->chain,
                          .instruction = parent->instruction,
                          .calls = parent->calls,
                          .depth = ETF_ABSENT,
                          .total_us = parent->self_us,
                          .self_us = parent->self_us,
                          .stalled_us = parent->stalled_self_us,
                          .untypical_us = parent->untypical_self_us,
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

static void finish_row(etf_row *row, etf_summary *summary) {
  const double runs = (double)summary->detailed_runs;
  const double each_run = fmax(row->module_calls, 1);
  row->calls = (int64_t)((double)row->calls * each_run);
  row->calls_per_run = (double)row->calls / runs;
  row->group = summary->group;
  summary->operator_bits |= UINT64_C(1) << etf_hash(row->name.data, row->name.size_bytes, 0) % 64;
  row->per_run_us = fmax(row->total_us - row->untypical_us, 0) / (double)summary->typical_runs;
  row->share_percent = summary->typical_us > 0 ? 100 * row->per_run_us / summary->typical_us : NAN;
  row->stall_us = row->stalled_us - (double)summary->stalled_detailed_runs * row->per_run_us;
  row->call_us = etf_distribution_times(etf_distribution_of(&row->samples), 1 / each_run);
  row->amount_per_run = NAN;
  row->call_amount = etf_distribution_of(&(etf_samples){0});
}

static void move_to_own_unit(etf_row *row) {
  row->foreign_ticks = row->total_us;
  row->amount_per_run = row->per_run_us;
  row->call_amount = row->call_us;
  row->total_us *= row->foreign.us_per_unit;
  row->self_us *= row->foreign.us_per_unit;
  row->per_run_us *= row->foreign.us_per_unit;
  row->stall_us *= row->foreign.us_per_unit;
  row->call_us = etf_distribution_times(row->call_us, row->foreign.us_per_unit);
  row->share_percent = NAN;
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
      sums.items[number] += row->amount_per_run;
    else if (ok)
      row->share_percent = 100 * row->amount_per_run / sums.items[number];
  }
  etf_dictionary_free(&units);
  free(sums.items);
  return ok;
}

bool etf_report_finish_rows(etf_report *report) {
  if (!add_unattributed_rows(&report->rows))
    return false;
  for (etf_row *row = report->rows.items; row != ETF_END_OF(report->rows); row++) {
    finish_row(row, &report->labels.items[row->label_index]);
    if (row->kind == ETF_ROW_FOREIGN)
      move_to_own_unit(row);
  }
  return share_within_units(&report->rows);
}

void etf_rows_free(etf_rows *rows) {
  for (size_t i = 0; i < rows->count; i++) {
    free(rows->items[i].samples.items);
    free(rows->items[i].timings.items);
    free(rows->items[i].at_position[0].items);
    free(rows->items[i].at_position[1].items);
  }
  free(rows->items);
}
