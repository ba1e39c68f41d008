// The diff's columns, and its layout for a terminal.
#include "render/views.h"

#include <math.h>

static void print_title(etf_printer *out, const void *data) {
  const etf_change *change = data;
  etf_print_text(out, change->title);
  etf_print(out, change->parent_title.data ? " (inner)" : "");
}

#define CHANGE(...) ETF_COLUMN(etf_change, __VA_ARGS__)

// The first is shown in a table only where there are several labels.
static const etf_column operators[] = {
    CHANGE(label, "label", "label", ETF_TEXT),
    CHANGE(name, "name", NULL, ETF_TEXT),
    {"operator", "operator, median time/run", ETF_TEXT, offsetof(etf_change, title), print_title},
    CHANGE(parent_title, "parent", NULL, ETF_TEXT),
    CHANGE(before_us, "before_us", "before", ETF_DURATION),
    CHANGE(after_us, "after_us", "after", ETF_DURATION),
    CHANGE(change_us, "change_us", "change", ETF_DURATION_CHANGE),
    CHANGE(change_percent, "change_percent", "", ETF_PERCENT_CHANGE),
    CHANGE(verdict, "verdict", "", ETF_WORD),
    CHANGE(significant, "significant", NULL, ETF_FLAG),
    CHANGE(before_calls, "before_calls_per_run", NULL, ETF_NUMBER),
    CHANGE(after_calls, "after_calls_per_run", NULL, ETF_NUMBER)};

static const etf_column latencies[] = {
    CHANGE(label, "label", NULL, ETF_TEXT),
    CHANGE(before_calls, "before_runs", NULL, ETF_NUMBER),
    CHANGE(after_calls, "after_runs", NULL, ETF_NUMBER),
    CHANGE(before_us, "before_latency_p50_us", NULL, ETF_DURATION),
    CHANGE(after_us, "after_latency_p50_us", NULL, ETF_DURATION),
    CHANGE(change_us, "latency_change_us", NULL, ETF_DURATION_CHANGE),
    CHANGE(change_percent, "latency_change_percent", NULL, ETF_PERCENT_CHANGE),
    CHANGE(verdict, "verdict", NULL, ETF_WORD),
    CHANGE(significant, "significant", NULL, ETF_FLAG)};

static void print_latency(etf_printer *out, const etf_change *change, bool with_label) {
  etf_print_heading(out, "latency p50");
  if (with_label) {
    etf_print_text(out, change->label);
    etf_print(out, ": ");
  }
  if (isnan(change->before_us) || isnan(change->after_us)) {
    etf_printf(out, "%s\n", change->verdict);
    return;
  }
  etf_print_duration(out, change->before_us);
  etf_print(out, " -> ");
  etf_print_duration(out, change->after_us);
  bool is_known = fmin(change->before_calls, change->after_calls) >= ETF_MIN_COMPARED_RUNS;
  etf_printf(out, "   %+.1f%%, %s   (%s and %s runs)\n", change->change_percent,
             change->significant ? change->verdict
             : is_known          ? "within the noise"
                                 : "too few runs to tell from noise",
             ETF_GROUPED(change->before_calls), ETF_GROUPED(change->after_calls));
}

static void print_for_people(etf_printer *out, const etf_diff *diff) {
  for (size_t i = 0; i < diff->labels.count; i++)
    print_latency(out, &diff->labels.items[i], diff->labels.count > 1);
  etf_table table = ETF_TABLE(operators, diff->rows);
  if (diff->labels.count == 1)
    table.columns = (etf_columns){operators + 1, table.columns.count - 1};
  // Changes stand first. What cannot be judged is shown too, and only the unchanged is not.
  while (table.row_count && strcmp(diff->rows.items[table.row_count - 1].verdict, "unchanged") == 0)
    table.row_count--;
  if (table.row_count) {
    etf_print(out, "\n");
    etf_print_table(out, table);
  }
  if (table.row_count < diff->rows.count) {
    etf_print(out, "\n");
    etf_print_count(out, diff->rows.count - table.row_count, "operator");
    etf_print(out, " unchanged, within the noise\n");
  }
}

void etf_print_diff(etf_printer *out, const etf_diff *diff, etf_format format) {
  if (format == ETF_FORMAT_TABLE) {
    print_for_people(out, diff);
  } else if (format == ETF_FORMAT_CSV) {
    etf_print_csv(out, ETF_TABLE(operators, diff->rows));
  } else {
    etf_print(out, "{\"summary\": ");
    etf_print_json_object(out, ETF_COLUMNS(latencies), &diff->latency);
    etf_print(out, ",\n\"labels\": ");
    etf_print_json_array(out, ETF_TABLE(latencies, diff->labels));
    etf_print(out, ",\n\"rows\": ");
    etf_print_json_array(out, ETF_TABLE(operators, diff->rows));
    etf_print(out, "}\n");
  }
}
