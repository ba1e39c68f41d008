// A machine that slows down makes every row grow, so a row counts only for what it grew beyond the
// others.
#include "report/tokens.h"

#include <stdlib.h>

static const double MIN_GROWTH = 1.1, MIN_SHARE_OF_RUN = 0.01;

static bool is_compared(const etf_row *row) {
  return row->at_position[0].count && row->at_position[1].count && row->kind != ETF_ROW_FOREIGN;
}

static int compare_by_growth(const void *left, const void *right) {
  const etf_row *a = left, *b = right;
  const double of_a = a->late_us - a->early_us, of_b = b->late_us - b->early_us;
  if (a->label_index != b->label_index)
    return a->label_index < b->label_index ? -1 : 1;
  return (of_a < of_b) - (of_a > of_b);
}

// `drift` is the ratio of the group's median row.
static bool grows(const etf_report *report, etf_row *row, double drift) {
  const double expected_us = drift * row->early_us;
  return row->late_us > MIN_GROWTH * expected_us &&
         row->late_us - expected_us >
             MIN_SHARE_OF_RUN * report->labels.items[row->label_index].typical_us &&
         etf_samples_differ(&row->at_position[0], &row->at_position[1], ETF_SIGNIFICANCE);
}

static bool list_as_growing(etf_report *report, etf_row row) {
  row.samples = row.at_position[0] = row.at_position[1] = (etf_samples){0};
  row.timings = (etf_timings){0};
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
    row->early_us = is_compared(row) ? etf_distribution_of(&row->at_position[0]).p50 : NAN;
    row->late_us = is_compared(row) ? etf_distribution_of(&row->at_position[1]).p50 : NAN;
    if (row->early_us > 0)
      ok = ok && ETF_APPEND(by_group[row->label_index].ratios, row->late_us / row->early_us);
  }
  for (size_t i = 0; i < report->labels.count; i++) {
    by_group[i].median =
        by_group[i].ratios.count > 2 ? etf_distribution_of(&by_group[i].ratios).p50 : 1;
    free(by_group[i].ratios.items);
  }
  for (etf_row *row = report->rows.items; ok && row != end; row++) {
    row->grows = grows(report, row, fmax(by_group[row->label_index].median, 1));
    ok = !row->grows || row->has_children || list_as_growing(report, *row);
  }
  free(by_group);
  if (report->growing_rows.count)
    qsort(report->growing_rows.items, report->growing_rows.count, sizeof(etf_row),
          compare_by_growth);
  return ok;
}
