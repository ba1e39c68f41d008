// The diff, for a terminal and for programs.
#include "render/views.h"

#include <math.h>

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
  const char *verdict = change->significant ? change->verdict : "within the noise";
  if (fmin(change->before_calls, change->after_calls) < ETF_MIN_COMPARED_RUNS)
    verdict = "too few runs to tell from noise";
  etf_printf(out, "   %+.1f%%, %s   (%s and %s runs)\n", change->change_percent, verdict,
             ETF_GROUPED(change->before_calls), ETF_GROUPED(change->after_calls));
}

static void print_for_people(etf_printer *out, const etf_diff *diff) {
  for (size_t i = 0; i < diff->labels.count; i++)
    print_latency(out, &diff->labels.items[i], diff->labels.count > 1);
  etf_table table = ETF_TABLE(etf_operator_change_columns, diff->rows);
  // Changes stand first. What cannot be judged is shown too, and only the unchanged is not.
  while (table.row_count && strcmp(diff->rows.items[table.row_count - 1].verdict, "unchanged") == 0)
    table.row_count--;
  if (table.row_count) {
    etf_print(out, "\n");
    etf_print_table(out, table, diff->labels.count == 1 ? etf_changes_of_one_label : NULL);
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
    etf_print_csv(out, ETF_TABLE(etf_operator_change_columns, diff->rows));
  } else {
    etf_print(out, "{\"summary\": ");
    etf_print_json_object(out, etf_latency_change_columns, &diff->latency);
    etf_print(out, ",\n\"labels\": ");
    etf_print_json_array(out, ETF_TABLE(etf_latency_change_columns, diff->labels));
    etf_print(out, ",\n\"rows\": ");
    etf_print_json_array(out, ETF_TABLE(etf_operator_change_columns, diff->rows));
    etf_print(out, "}\n");
  }
}
