// A machine that slows down makes every row grow, so a row counts only for what it grew beyond the
// others.
#include "report/steps.h"

#include <stdlib.h>

static const double MIN_GROWTH = 1.1, MIN_SHARE_OF_RUN = 0.01;

static int compare_by_growth(const void *left, const void *right) {
  const etf_row *a = left, *b = right;
  const double of_a = a->growth.late_us - a->growth.early_us,
               of_b = b->growth.late_us - b->growth.early_us;
  if (a->label_index != b->label_index)
    return a->label_index < b->label_index ? -1 : 1;
  return (of_a < of_b) - (of_a > of_b);
}

// `drift` is the ratio of the group's median row.
static bool grows(const etf_report *report, etf_row *row, double drift) {
  etf_samples *quarters = etf_sums_of(report, row)->at_position;
  const double expected_us = drift * row->growth.early_us;
  return row->growth.late_us > MIN_GROWTH * expected_us &&
         row->growth.late_us - expected_us >
             MIN_SHARE_OF_RUN * report->labels.items[row->label_index].typical.us &&
         etf_samples_differ(&quarters[0], &quarters[1], ETF_SIGNIFICANCE);
}

static bool list_as_growing(etf_report *report, etf_row row) {
  row.parent = ETF_NONE;
  if (row.kind == ETF_ROW_MODULE) {
    row.title = row.name;
    row.depth = 1;
  }
  return ETF_APPEND(report->growing_rows, row);
}

bool etf_judge_growth(etf_report *report) {
  struct drift {
    etf_samples ratios;
    double median;
  } *by_group = calloc(report->labels.count + 1, sizeof *by_group);
  if (!by_group)
    return false;
  bool ok = true;
  etf_row *const end = ETF_END_OF(report->rows);
  for (etf_row *row = report->rows.items; row != end; row++) {
    etf_samples *quarters = etf_sums_of(report, row)->at_position;
    if (!quarters[0].count || !quarters[1].count || row->kind == ETF_ROW_FOREIGN)
      continue;
    row->growth.early_us = etf_distribution_of(&quarters[0]).p50;
    row->growth.late_us = etf_distribution_of(&quarters[1]).p50;
    if (row->growth.early_us > 0)
      ok = ok && ETF_APPEND(by_group[row->label_index].ratios,
                            row->growth.late_us / row->growth.early_us);
  }
  for (size_t i = 0; i < report->labels.count; i++) {
    by_group[i].median =
        by_group[i].ratios.count > 2 ? etf_distribution_of(&by_group[i].ratios).p50 : 1;
    free(by_group[i].ratios.items);
  }
  for (etf_row *row = report->rows.items; ok && row != end; row++) {
    row->growth.is_clear = grows(report, row, fmax(by_group[row->label_index].median, 1));
    ok = !row->growth.is_clear || row->has_children || list_as_growing(report, *row);
  }
  free(by_group);
  ETF_SORT(report->growing_rows, compare_by_growth);
  return ok;
}
