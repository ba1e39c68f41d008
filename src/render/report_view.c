// The report for people: the answer first, then the findings, and then the tables.
#include "render/views.h"

#include "format/bytes.h"
#include "read/trace.h"

#include <errno.h>
#include <stdlib.h>

static void print_run_counts(etf_printer *out, const etf_summary *summary) {
  etf_printf(out, ": %s", ETF_COUNTED(summary->runs, "run"));
  if (summary->detailed_runs != summary->runs)
    etf_printf(out, ", %s with operator detail",
               summary->detailed_runs ? ETF_GROUPED(summary->detailed_runs) : "none");
}

static void print_title(etf_printer *out, const etf_report *report, etf_text title) {
  etf_printer line = etf_begin_line(out);
  etf_print_text(&line, title);
  print_run_counts(&line, &report->summary);
  if (report->labels.count == 1 && report->summary.group.method.data) {
    etf_print(&line, "; ");
    etf_print_text(&line, report->summary.title);
  }
  etf_end_line(out, NULL, &line);
  etf_print(out, "\n");
}

static void print_group_title(etf_printer *out, const etf_summary *group) {
  etf_printer line = etf_begin_line(out);
  etf_print_section(&line, "", group->title);
  print_run_counts(&line, group);
  etf_print(out, "\n");
  etf_end_line(out, NULL, &line);
}

static void print_load(etf_printer *out, const etf_report *report) {
  if (!report->loads)
    return;
  etf_printer line = etf_begin_line(out);
  etf_print(&line, ETF_TIME(report->summary.load_us));
  if (report->loads > 1)
    etf_printf(&line, " in all, for %s loads", ETF_GROUPED(report->loads));
  for (size_t i = 0; i < report->load_rows.count && i < 3; i++) {
    etf_print(&line, i ? ", " : ", of which ");
    etf_print_text(&line, report->load_rows.items[i].name);
    etf_printf(&line, " %s", ETF_TIME(report->load_rows.items[i].self_us));
  }
  etf_end_line(out, "loading", &line);
}

static void print_peak_memory(etf_printer *out, const etf_trace *trace) {
  static const char *const moments[ETF_PEAK_COUNT] = {"before loading", "after it",
                                                      "after running"};
  if (!trace->peak_memory.kib[ETF_AFTER_LOADING])
    return;
  etf_printer line = etf_begin_line(out);
  for (size_t i = 0; i < ETF_PEAK_COUNT && trace->peak_memory.kib[i]; i++)
    etf_printf(&line, "%s%.1f MiB %s", i ? ", " : "", trace->peak_memory.kib[i] / 1024.0,
               moments[i]);
  etf_end_line(out, "peak memory", &line);
}

// What holds for all groups.
static void print_process(etf_printer *out, const etf_report *report, size_t *note) {
  if (out->wordiness != ETF_BRIEF || !report->labels.count) {
    print_load(out, report);
    print_peak_memory(out, report->trace);
  }
  etf_print_runtime(out, report->trace);
  etf_print_notes(out, &report->notes, ETF_ABSENT, note);
}

// Shows the rows of a rank below `top`, or all if that is 0.
static void print_top_rows(etf_printer *out, etf_table all, const etf_shown *view, uint64_t top,
                           int64_t hidden_rows) {
  etf_rows kept = {0};
  for (size_t i = 0; i < all.row_count; i++) {
    const etf_row *row = etf_table_row(all, i);
    if ((!top || row->rank < top) && !ETF_APPEND(kept, *row))
      out->error = ENOMEM;
  }
  etf_print_paragraph_table(out, ETF_TABLE(etf_row_columns, kept), view);
  etf_print_hidden(out, hidden_rows + (int64_t)(all.row_count - kept.count));
  free(kept.items);
}

// Its totals stand last.
static etf_table without_totals(etf_table rows) {
  while (rows.row_count &&
         ((const etf_row *)etf_table_row(rows, rows.row_count - 1))->foreign.is_total)
    rows.row_count--;
  return rows;
}

static const etf_shown *view_of(etf_grouping by, bool shows_work) {
  static const etf_shown *const views[] = {
      etf_rows_by_operator, etf_rows_by_instruction, NULL,
      etf_rows_by_module,   etf_rows_by_source,      etf_rows_by_type};
  if (!shows_work)
    return views[by];
  if (etf_is_by_layer(by))
    return etf_work_by_layer;
  return by == ETF_BY_OPERATOR ? etf_work_by_operator : etf_work_by_instruction;
}

static void print_tables(etf_printer *out, const etf_report *report, const etf_summary *group,
                         etf_table rows, etf_table foreign_rows, uint64_t top) {
  const etf_table work = without_totals(foreign_rows);
  print_top_rows(out, rows, view_of(report->options.by, report->shows_work), top,
                 group->hidden_rows);
  print_top_rows(out, work, etf_foreign_rows, top, group->hidden_foreign_rows);
  if (work.row_count == foreign_rows.row_count || (top && work.row_count))
    return;
  foreign_rows.rows = etf_table_row(foreign_rows, work.row_count);
  foreign_rows.row_count -= work.row_count;
  etf_print_paragraph_table(out, foreign_rows, etf_foreign_totals);
}

static void print_whole(etf_printer *out, const etf_explained *explained) {
  const etf_report *report = &explained->report;
  const bool is_alone = report->labels.count == 1, lists_runs = report->options.by == ETF_BY_RUN;
  size_t note = 0;
  if (!is_alone)
    print_process(out, report, &note);
  etf_print(out, report->llms.count && !is_alone ? "\n" : "");
  etf_print_llms(out, report);
  for (size_t i = 0, row = 0, foreign_row = 0; i < report->labels.count; i++) {
    const etf_summary *group = &report->labels.items[i];
    const etf_table rows = etf_take_group_rows(&report->rows, i, &row);
    if (!is_alone)
      print_group_title(out, group);
    etf_print(out, !is_alone || report->llms.count ? "\n" : "");
    etf_print_summary(out, report, group);
    if (is_alone)
      print_process(out, report, &note);
    if (report->shows_work && !lists_runs && rows.row_count)
      etf_print_peaks(out, report, group);
    etf_print_notes(out, &report->notes, (int64_t)i, &note);
    if (is_alone)
      etf_print_findings(out, explained);
    if (!lists_runs)
      print_tables(out, report, group, rows,
                   etf_take_group_rows(&report->foreign_rows, i, &foreign_row), 0);
  }
  if (lists_runs) {
    etf_print_paragraph_table(out, ETF_TABLE(etf_run_columns, report->runs), etf_runs_shown);
    etf_print_hidden(out, report->summary.hidden_rows);
  }
  etf_print_paragraph_table(out, ETF_TABLE(etf_allocator_columns, report->allocators), NULL);
  etf_print_scaling(out, report, report->options.top);
  if (!is_alone)
    etf_print_findings(out, explained);
  if (out->wordiness == ETF_VERBOSE)
    etf_print_context(out, report->trace);
}

// A note that every group has is shown once. The others name their group.
static void print_notes_of_groups(etf_printer *out, const etf_report *report, size_t first) {
  const etf_note *const notes = report->notes.all.items;
  size_t *counts = calloc(report->notes.texts.keys.count + 1, sizeof *counts);
  if (!counts)
    out->error = ENOMEM;
  for (size_t pass = 0; counts && pass < 2; pass++)
    for (size_t i = first; i < report->notes.all.count; i++) {
      size_t *count =
          &counts[etf_dictionary_find(&report->notes.texts, etf_text_of(notes[i].text))];
      *count += !pass;
      const bool is_of_all = *count == report->labels.count;
      if (!pass || (is_of_all && notes[i].group))
        continue;
      etf_printer line = etf_begin_line(out);
      if (!is_of_all) {
        etf_print_text(&line, report->labels.items[notes[i].group].title);
        etf_print(&line, ": ");
      }
      etf_print(&line, notes[i].text);
      etf_end_line(out, "note", &line);
    }
  free(counts);
}

static int compare_total_times(const void *left, const void *right) {
  const etf_summary *a = left, *b = right;
  const double a_us = (double)a->runs * a->latency.us.p50,
               b_us = (double)b->runs * b->latency.us.p50;
  if (a_us != b_us)
    return a_us > b_us ? -1 : 1;
  return (a->group.number > b->group.number) - (a->group.number < b->group.number);
}

// Several groups get a line each, and only the one that takes the most time gets its table.
static void print_brief(etf_printer *out, const etf_explained *explained, uint64_t top) {
  const etf_report *report = &explained->report;
  ETF_ARRAY(etf_summary) groups = {0};
  for (const etf_summary *one = report->labels.items; one != ETF_END_OF(report->labels); one++)
    if (!ETF_APPEND(groups, *one))
      out->error = ENOMEM;
  ETF_SORT(groups, compare_total_times);
  const bool is_one_llm = report->llms.count == 1 && groups.count == 2;
  size_t note = 0;
  etf_print_llms(out, report);
  if (groups.count == 1) {
    etf_print_summary(out, report, groups.items);
  } else if (is_one_llm) {
    etf_print_slowest(out, groups.items);
  } else if (groups.count) {
    etf_table shown = ETF_TABLE(etf_summary_columns, groups);
    shown.row_count = (size_t)ETF_MIN(groups.count, 2 * top);
    etf_print(out, report->llms.count ? "\n" : "");
    etf_print_table(out, shown, etf_groups_shown);
    etf_print_hidden(out, (int64_t)(groups.count - shown.row_count));
    etf_print(out, report->notes.all.count || report->trace->context.data ? "\n" : "");
  }
  print_process(out, report, &note);
  print_notes_of_groups(out, report, note);
  etf_print_findings(out, explained);
  if (!etf_print_scaling(out, report, top))
    for (size_t i = 0, row = 0, foreign_row = 0; i < groups.count; i++) {
      const etf_table rows = etf_take_group_rows(&report->rows, i, &row);
      const etf_table foreign_rows = etf_take_group_rows(&report->foreign_rows, i, &foreign_row);
      if ((int64_t)i != groups.items->group.number)
        continue;
      if (groups.count > 1 && rows.row_count)
        print_group_title(out, groups.items);
      print_tables(out, report, groups.items, rows, foreign_rows, top);
    }
  free(groups.items);
}

void etf_print_report(etf_printer *out, const etf_explained *explained, etf_text title,
                      uint64_t top, etf_format format) {
  const etf_report *report = &explained->report;
  if (format == ETF_FORMAT_JSON) {
    etf_print_report_json(out, NULL, explained);
  } else if (etf_is_for_people(format)) {
    out->markdown = format == ETF_FORMAT_MARKDOWN;
    print_title(out, report, title);
    if (out->wordiness == ETF_BRIEF)
      print_brief(out, explained, top);
    else
      print_whole(out, explained);
  } else if (report->options.by == ETF_BY_RUN) {
    etf_print_csv(out, ETF_TABLE(etf_run_columns, report->runs));
  } else {
    etf_print_csv(out, ETF_TABLE(etf_row_columns, report->rows));
    etf_print_csv_rows(out, ETF_TABLE(etf_row_columns, report->foreign_rows));
  }
}
