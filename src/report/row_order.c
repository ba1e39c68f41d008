// Puts a report's rows in order, each followed by its children, and leaves out those past the top.
#include "report/steps.h"

#include <math.h>
#include <stdlib.h>

// qsort passes no context, so each entry carries its own sort keys.
typedef struct entry {
  uint32_t parent, label_index, number;
  int shelf;     // Rows of different shelves are not compared, and each shelf has its own top.
  etf_text unit; // So are those of different units.
  double first, second;
  etf_text name;
} entry;

enum { WORK, INNER, REST, FOREIGN_WORK, FOREIGN_TOTALS };

static entry entry_of(const etf_row *row, etf_order order) {
  const bool is_foreign = row->kind == ETF_ROW_FOREIGN;
  entry result = {row->parent, row->label_index, row->number,
                  .unit = etf_text_of(row->foreign.unit)};
  if (is_foreign)
    result.shelf = row->foreign.is_total ? FOREIGN_TOTALS : FOREIGN_WORK;
  else
    result.shelf = row->kind == ETF_ROW_UNATTRIBUTED ? REST : WORK;
  if (order == ETF_SORT_TIME)
    result.first = is_foreign ? -row->amounts.per_run : -row->per_run_us;
  else if (order == ETF_SORT_CALLS)
    result.first = -(double)row->calls;
  else if (order == ETF_SORT_MEAN && row->kind != ETF_ROW_UNATTRIBUTED)
    result.first = is_foreign ? -row->amounts.call.mean : -row->call_us.mean;
  else if (order == ETF_SORT_NAME)
    result.name = row->title;
  if (order == ETF_SORT_POSITION) {
    result.first = (double)row->chain;
    result.second = (double)row->instruction;
  }
  return result;
}

static int compare_shelves(const entry *a, const entry *b) {
  if (a->parent != b->parent)
    return a->parent > b->parent ? -1 : 1;
  if (a->label_index != b->label_index)
    return a->label_index < b->label_index ? -1 : 1;
  return a->shelf != b->shelf ? a->shelf - b->shelf : etf_text_compare(a->unit, b->unit);
}

// Rows with no parent come first, and siblings stand together.
static int compare_entries(const void *left, const void *right) {
  const entry *a = left, *b = right;
  const int by_shelf = compare_shelves(a, b), by_name = etf_text_compare(a->name, b->name);
  if (by_shelf)
    return by_shelf;
  if (a->first != b->first)
    return a->first < b->first ? -1 : 1;
  if (a->second != b->second)
    return a->second < b->second ? -1 : 1;
  // Rows are made from a run's last span to its first.
  return by_name ? by_name : (a->number < b->number) - (a->number > b->number);
}

typedef struct arranger {
  etf_report *report;
  etf_rows unordered;
  entry *entries;
  uint32_t *first_child; // By row: the entry's place, or 0.
  bool *is_hidden;
  uint32_t *path_rank; // By row: higher on the path to a slower module, and 0 on none.
  uint32_t *child_count;
} arranger;

// A short table has no room for a module that only wraps another. The inner one's name includes it.
static bool is_skipped_wrapper(const arranger *a, const etf_row *row) {
  return a->report->options.shares_top && row->kind == ETF_ROW_MODULE &&
         a->child_count[row->number] == 1 && row->self_per_run_us == 0;
}

static void hide(arranger *a, const etf_row *row) {
  etf_summary *group = &a->report->labels.items[row->label_index];
  a->is_hidden[row->number] = true;
  group->hidden_rows += row->kind != ETF_ROW_FOREIGN;
  group->hidden_foreign_rows += row->kind == ETF_ROW_FOREIGN;
}

// Most of a tree's rows go to the paths that lead to the modules with the most time of their own.
// They are put before all others; and a module was made before any within it.
static void open_slowest_paths(arranger *a) {
  const size_t count = a->unordered.count;
  for (size_t i = 0; i < count; i++)
    a->entries[i] = (entry){ETF_NONE, a->unordered.items[i].label_index, (uint32_t)i,
                            .first = -a->unordered.items[i].self_per_run_us};
  qsort(a->entries, count, sizeof *a->entries, compare_entries);
  for (size_t i = 0, opened = 0; i < count; i++) {
    opened = i && a->entries[i].label_index == a->entries[i - 1].label_index ? opened : 0;
    if (5 * opened >= 3 * a->report->options.top || !(a->entries[i].first < 0))
      continue;
    for (uint32_t row = a->entries[i].number; row != ETF_NONE && !a->path_rank[row];
         row = a->unordered.items[row].parent) {
      a->path_rank[row] = (uint32_t)(count - i);
      opened += !is_skipped_wrapper(a, &a->unordered.items[row]);
    }
  }
}

// A module takes at least as long as any within it, so the slowest of a tree are a tree.
static entry entry_for_top(const arranger *a, const etf_row *row, etf_order order) {
  entry one = entry_of(row, row->kind == ETF_ROW_MODULE ? ETF_SORT_TIME : order);
  one.parent = ETF_NONE;
  if (row->kind == ETF_ROW_INNER || row->kind == ETF_ROW_UNATTRIBUTED) {
    one.shelf = row->kind == ETF_ROW_INNER ? INNER : REST;
    if (a->report->options.shares_top)
      one = (entry){ETF_NONE,
                    row->label_index,
                    row->number,
                    WORK,
                    one.unit,
                    -fmin(row->per_run_us, a->unordered.items[row->parent].per_run_us),
                    1};
  }
  if (row->kind == ETF_ROW_MODULE)
    one.second = (double)row->depth;
  if (a->path_rank[row->number])
    one.first = -1e30 * a->path_rank[row->number];
  return one;
}

// Unless they share the top, the rows within delegates and kernels have one of their own.
static void hide_past_top(arranger *a, etf_order order) {
  const size_t count = a->unordered.count;
  for (size_t i = 0; i < count; i++)
    if (a->unordered.items[i].parent != ETF_NONE)
      a->child_count[a->unordered.items[i].parent]++;
  if (a->report->options.by == ETF_BY_MODULE)
    open_slowest_paths(a);
  for (size_t i = 0; i < count; i++)
    a->entries[i] = entry_for_top(a, &a->unordered.items[i], order);
  qsort(a->entries, count, sizeof *a->entries, compare_entries);
  for (size_t i = 0, place = 0; i < count; i++) {
    const entry *one = &a->entries[i];
    etf_row *row = &a->unordered.items[one->number];
    place = i && compare_shelves(one - 1, one) ? 0 : place;
    if (row->kind != ETF_ROW_MODULE && row->parent != ETF_NONE && a->is_hidden[row->parent])
      continue;
    row->rank = (uint32_t)place;
    if (is_skipped_wrapper(a, row))
      a->report->labels.items[row->label_index].hidden_rows++;
    else if (place++ >= a->report->options.top && one->shelf != FOREIGN_TOTALS &&
             one->shelf != REST)
      hide(a, row);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): a tree of modules has a limit to its depth.
static bool take_siblings(arranger *a, size_t first, int skipped_above) {
  static const char *const kind_names[] = {"kernel", "operator",     "delegate", "span",
                                           "inner",  "unattributed", "foreign",  "module",
                                           "source", "type"};
  for (size_t i = first; i < a->unordered.count && a->entries[i].parent == a->entries[first].parent;
       i++) {
    etf_row *row = &a->unordered.items[a->entries[i].number];
    if (a->is_hidden[row->number])
      continue;
    row->kind_name = kind_names[row->kind];
    if (row->parent != ETF_NONE)
      row->parent_title = a->unordered.items[row->parent].title;
    row->depth -= skipped_above;
    etf_rows *to = row->kind == ETF_ROW_FOREIGN ? &a->report->foreign_rows : &a->report->rows;
    const bool is_skipped = is_skipped_wrapper(a, row);
    if (!is_skipped && !ETF_APPEND(*to, *row))
      return false;
    if (a->first_child[row->number] &&
        !take_siblings(a, a->first_child[row->number], skipped_above + is_skipped))
      return false;
  }
  return true;
}

bool etf_report_arrange_rows(etf_report *report) {
  const etf_order order =
      report->options.order == ETF_SORT_DEFAULT ? ETF_SORT_TIME : report->options.order;
  const size_t count = report->rows.count;
  arranger a = {report,
                report->rows,
                calloc(count + 1, sizeof(entry)),
                calloc(count + 1, sizeof(uint32_t)),
                calloc(count + 1, sizeof(bool)),
                calloc(count + 1, sizeof(uint32_t)),
                calloc(count + 1, sizeof(uint32_t))};
  report->rows = (etf_rows){0};
  bool ok = a.entries && a.first_child && a.is_hidden && a.path_rank && a.child_count;
  if (ok) {
    if (report->options.top)
      hide_past_top(&a, order);
    for (size_t i = 0; i < count; i++)
      a.entries[i] = entry_of(&a.unordered.items[i], order);
    qsort(a.entries, count, sizeof *a.entries, compare_entries);
    for (size_t i = count; i-- && a.entries[i].parent != ETF_NONE;)
      a.first_child[a.entries[i].parent] = (uint32_t)i;
    ok = take_siblings(&a, 0, 0);
  }
  free(a.unordered.items);
  free(a.entries);
  free(a.first_child);
  free(a.is_hidden);
  free(a.path_rank);
  free(a.child_count);
  return ok;
}
