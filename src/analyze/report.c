// Builds a report, and puts its rows in order.
#include "analyze/report.h"

#include <stdlib.h>

// qsort passes no context, so each entry carries its own sort keys.
typedef struct rank {
  double first, second;
  etf_text name;
  uint32_t number;
} rank;

typedef struct entry {
  uint32_t label_index;
  etf_row_kind kind;
  rank family, own; // A child's family is its parent; any other row's is itself.
} entry;

static rank rank_of(const etf_row *row, etf_order order) {
  rank result = {.number = row->number};
  if (order == ETF_SORT_TIME)
    result.first = row->kind == ETF_ROW_FOREIGN ? -row->foreign_ticks : -row->typical_us;
  else if (order == ETF_SORT_CALLS)
    result.first = -(double)row->calls;
  else if (order == ETF_SORT_MEAN && row->samples.count)
    result.first = -row->call_us.mean;
  else if (order == ETF_SORT_NAME)
    result.name = row->title;
  else if (order == ETF_SORT_POSITION)
    result = (rank){(double)row->chain, (double)row->instruction, {0}, row->number};
  return result;
}

static int compare_ranks(const rank *a, const rank *b) {
  if (a->first != b->first)
    return a->first < b->first ? -1 : 1;
  if (a->second != b->second)
    return a->second < b->second ? -1 : 1;
  int by_name = etf_text_compare(a->name, b->name);
  // Rows are made from a run's last span to its first.
  return by_name ? by_name : (a->number < b->number) - (a->number > b->number);
}

static int depth_of(etf_row_kind kind) {
  return kind == ETF_ROW_UNATTRIBUTED ? 2 : kind == ETF_ROW_INNER;
}

static int compare_entries(const void *left, const void *right) {
  const entry *a = left, *b = right;
  if (a->label_index != b->label_index)
    return a->label_index < b->label_index ? -1 : 1;
  int order = compare_ranks(&a->family, &b->family);
  if (!order)
    order = depth_of(a->kind) - depth_of(b->kind);
  return order ? order : compare_ranks(&a->own, &b->own);
}

static bool take_in_order(etf_report *report, etf_rows *unordered, const entry *entries) {
  static const char *const kind_names[] = {"kernel", "operator",     "delegate", "span",
                                           "inner",  "unattributed", "foreign"};
  uint64_t shown = 0, top = report->options.top;
  for (size_t i = 0; i < unordered->count; i++) {
    etf_row *row = &unordered->items[entries[i].own.number];
    if (i && entries[i].label_index != entries[i - 1].label_index)
      shown = 0;
    row->kind_name = kind_names[row->kind];
    if (row->parent != ETF_NONE)
      row->parent_title = unordered->items[row->parent].title;
    bool is_top_level = row->parent == ETF_NONE && row->kind != ETF_ROW_FOREIGN;
    shown += is_top_level;
    if (top && shown > top && row->kind != ETF_ROW_FOREIGN) {
      report->labels.items[row->label_index].hidden_rows += is_top_level;
      report->summary.hidden_rows += is_top_level;
      continue;
    }
    etf_rows *to = row->kind == ETF_ROW_FOREIGN ? &report->foreign_rows : &report->rows;
    if (!ETF_APPEND(*to, *row))
      return false;
    row->samples = (etf_samples){0};
  }
  return true;
}

static void free_rows(etf_rows *rows) {
  for (size_t i = 0; i < rows->count; i++)
    free(rows->items[i].samples.items);
  free(rows->items);
}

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

static etf_status arrange(etf_report *report, etf_error *error) {
  etf_order order =
      report->options.order == ETF_SORT_DEFAULT ? ETF_SORT_TIME : report->options.order;
  etf_rows unordered = report->rows;
  report->rows = (etf_rows){0};
  entry *entries = calloc(unordered.count + 1, sizeof *entries);
  for (size_t i = 0; entries && i < unordered.count; i++) {
    const etf_row *row = &unordered.items[i],
                  *head = row->parent == ETF_NONE ? row : &unordered.items[row->parent];
    entries[i] = (entry){row->label_index, row->kind, rank_of(head, order), rank_of(row, order)};
  }
  if (entries)
    qsort(entries, unordered.count, sizeof *entries, compare_entries);
  bool ok = entries && take_in_order(report, &unordered, entries);
  free(entries);
  free_rows(&unordered);
  if (report->load_rows.count)
    qsort(report->load_rows.items, report->load_rows.count, sizeof(etf_load_row), compare_loads);
  if (report->options.by == ETF_BY_RUN)
    arrange_runs(report);
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}

etf_status etf_report_build(etf_report *report, const etf_trace *trace,
                            const etf_report_options *options, etf_error *error) {
  *report = (etf_report){.options = *options, .trace = trace};
  etf_status status = etf_report_collect(report, error);
  if (status == ETF_OK)
    status = etf_report_summarise(report, error);
  return status == ETF_OK ? arrange(report, error) : status;
}

void etf_report_free(etf_report *report) {
  for (size_t i = 0; i < report->labels.count; i++) {
    free(report->labels.items[i].latencies.items);
    free(report->labels.items[i].detailed_latencies.items);
  }
  free(report->summary.detailed_latencies.items);
  free(report->summary.latencies.items);
  free(report->labels.items);
  free_rows(&report->rows);
  free_rows(&report->foreign_rows);
  free(report->runs.items);
  free(report->load_rows.items);
  free(report->allocators.items);
  etf_describer_free(&report->describer);
}
