// Times side by side, with a pair of columns for each count of threads.
#include "render/views.h"

#include "format/bytes.h"

static void print_times(etf_printer *out, const etf_scaling_row *rows, size_t row_count) {
  etf_column columns[2 + 2 * ETF_MAX_THREAD_COUNTS] = {
      ETF_COLUMN(etf_scaling_row, instruction, "", "instr", ETF_INDEX),
      ETF_COLUMN(etf_scaling_row, title, "", "time/run", ETF_TEXT)};
  char headings[ETF_MAX_THREAD_COUNTS][32];
  size_t count = 2;
  for (size_t i = 0; i < ETF_MAX_THREAD_COUNTS && rows->threads[i]; i++) {
    snprintf(headings[i], sizeof headings[i], "%lld thread%s", (long long)rows->threads[i],
             rows->threads[i] == 1 ? "" : "s");
    columns[count++] = (etf_column){offsetof(etf_scaling_row, us) + i * sizeof(double), "",
                                    headings[i], ETF_DURATION};
    if (i)
      columns[count++] = (etf_column){offsetof(etf_scaling_row, speedup) + i * sizeof(double), "",
                                      "speed-up", ETF_RATIO};
  }
  etf_print_table(out, (etf_table){{columns, count}, rows, sizeof *rows, row_count}, NULL);
}

bool etf_print_scaling(etf_printer *out, const etf_report *report, uint64_t top) {
  bool has_printed = false;
  const etf_scaling_row *rows = report->scaling.items;
  for (size_t first = 0, end = 1; first < report->scaling.count; first = end++) {
    while (end < report->scaling.count && rows[end].group == rows[first].group)
      end++;
    if (!rows[first].threads[1])
      continue;
    etf_print(out, "\n");
    etf_print_section(out, "speed-up against ", report->labels.items[rows[first].group].title);
    etf_print(out, "\n\n");
    print_times(out, &rows[first], 1 + (size_t)ETF_MIN(end - first - 1, top ? top : UINT64_MAX));
    has_printed = true;
  }
  return has_printed;
}
