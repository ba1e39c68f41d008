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
  row->calls_per_run = (double)row->calls / runs;
  row->per_run_us = row->total_us / runs;
  row->share_percent = summary->detailed_us > 0 ? 100 * row->total_us / summary->detailed_us : NAN;
  row->group = summary->group;
  summary->operator_bits |= UINT64_C(1) << etf_hash(row->name.data, row->name.size_bytes, 0) % 64;
  row->typical_us = fmax(row->total_us - row->untypical_us, 0) / (double)summary->typical_runs;
  row->typical_share_percent =
      summary->typical_us > 0 ? 100 * row->typical_us / summary->typical_us : NAN;
  row->stall_us = row->stalled_us - (double)summary->stalled_detailed_runs * row->typical_us;
  row->call_us = etf_distribution_of(&row->samples);
  row->amount_per_run = NAN;
  row->call_amount = etf_distribution_of(&(etf_samples){0});
}

static void move_to_own_unit(etf_row *row) {
  row->foreign_ticks = row->total_us;
  row->amount_per_run = row->typical_us;
  row->call_amount = row->call_us;
  double *const times[] = {&row->total_us,    &row->self_us,     &row->per_run_us,
                           &row->typical_us,  &row->stall_us,    &row->call_us.mean,
                           &row->call_us.min, &row->call_us.p10, &row->call_us.p50,
                           &row->call_us.p90, &row->call_us.p99, &row->call_us.max};
  for (size_t i = 0; i < ETF_COUNT_OF(times); i++)
    *times[i] *= row->foreign.us_per_unit;
  row->share_percent = row->typical_share_percent = NAN;
}

// Of the work that the group has in the same unit. Totals would count it again.
static bool share_within_units(etf_rows *rows) {
  etf_dictionary units = {0};
  ETF_ARRAY(struct sum {
    double all;
    double typical;
  })
  sums = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < 2 * rows->count; i++) {
    etf_row *row = &rows->items[i % rows->count];
    if (row->kind != ETF_ROW_FOREIGN || row->foreign.is_total || !row->foreign.unit)
      continue;
    char key[32];
    snprintf(key, sizeof key, "%u %s", (unsigned)row->label_index, row->foreign.unit);
    const uint32_t number = etf_dictionary_add(&units, etf_text_of(key));
    ok = number != ETF_NONE && (number < sums.count || ETF_APPEND(sums, (struct sum){0, 0}));
    if (ok && i < rows->count) {
      sums.items[number].all += row->foreign_ticks;
      sums.items[number].typical += row->amount_per_run;
    } else if (ok) {
      row->share_percent = 100 * row->foreign_ticks / sums.items[number].all;
      row->typical_share_percent = 100 * row->amount_per_run / sums.items[number].typical;
    }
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
