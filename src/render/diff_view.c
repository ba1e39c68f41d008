// The diff, for a terminal and for programs.
#include "render/views.h"

#include "format/bytes.h"
#include "read/trace.h"
#include "stats/intervals.h"

#include <math.h>

static const char *heading_of(const etf_change *change) {
  if (change->phase)
    return strcmp(change->phase, "decode") == 0 ? "each new token" : "first token";
  return change->cluster != ETF_ABSENT ? "  cluster" : "latency p50";
}

static void print_change(etf_printer *line, const etf_change *change, bool is_verbose) {
  etf_printf(line, "%s -> %s", ETF_TIME(change->before_us), ETF_TIME(change->after_us));
  const char *verdict = change->verdict;
  if (!change->significant)
    verdict = change->low_percent > 0 || change->high_percent < 0 ? "too small to matter"
                                                                  : "within the noise";
  if (strcmp(change->verdict, "unknown") == 0)
    verdict = etf_is_judged(change) ? "too noisy to tell" : "too few runs to tell from noise";
  if (!isnan(change->low_percent))
    etf_printf(line, "   %+.1f%% (%+.1f%% to %+.1f%%),", change->change_percent,
               change->low_percent, change->high_percent);
  else if (!isnan(change->change_percent))
    etf_printf(line, "   %+.1f%%,", change->change_percent);
  else
    etf_print(line, "   from zero,");
  etf_printf(line, " %s", verdict);
  if (is_verbose)
    etf_printf(line, "   (%s and %s %s)", ETF_GROUPED(change->before_calls),
               ETF_GROUPED(change->after_calls), change->phase ? "generations" : "runs");
}

static void print_latency(etf_printer *out, const etf_change *change, bool with_label) {
  etf_printer line = etf_begin_line(out);
  if (change->cluster == ETF_ABSENT && (with_label || change->other_title.data)) {
    if (change->other_title.data) {
      etf_print_text(&line, change->other_title);
      etf_print(&line, " -> ");
    }
    etf_print_text(&line, change->group_title);
    etf_print(&line, ": ");
  }
  if (isnan(change->before_us) || isnan(change->after_us))
    etf_printf(&line, "%s; nothing on the other side could be paired with it", change->verdict);
  else
    print_change(&line, change, out->wordiness == ETF_VERBOSE);
  etf_end_line(out, heading_of(change), &line);
}

static void print_evidence(etf_printer *out, const etf_diff *diff) {
  static const char *const endings[] = {"", "the answer is clear",
                                        "the time ran out before the answer was clear",
                                        "interrupted before the answer was clear"};
  const etf_evidence *evidence = &diff->evidence;
  const size_t before = diff->traces[0]->recording_ends.count,
               after = diff->traces[1]->recording_ends.count;
  if (evidence->unit == ETF_OF_RUNS)
    return;
  etf_printer line = etf_begin_line(out);
  if (evidence->unit == ETF_OF_RECORDINGS)
    etf_printf(&line, "%zu and %zu recordings", before, after);
  else if (!evidence->ending)
    etf_printf(&line, "%zu processes", before);
  else
    etf_printf(&line, "%zu processes in %.1f s; %s", before, evidence->seconds,
               endings[evidence->ending]);
  etf_printf(&line, "; %.0f%% confidence", 100 * (1 - ETF_INTERVAL_LEVEL));
  etf_end_line(out, "evidence", &line);
}

static void print_evidence_json(etf_printer *out, const etf_evidence *evidence) {
  static const char *const units[] = {"runs", "recordings", "processes"};
  static const char *const endings[] = {NULL, "clear", "out_of_time", "interrupted"};
  etf_json_open(out, "evidence", '{');
  etf_json_word(out, "unit", units[evidence->unit]);
  etf_json_word(out, "ending", endings[evidence->ending]);
  etf_json_number(out, "seconds", evidence->ending ? rint(1000 * evidence->seconds) / 1000 : NAN);
  etf_json_close(out, '}');
}

// A view begins with the group, which one group does not need. Changes stand first, and then the
// largest estimates of what is not known.
static void print_changes(etf_printer *out, const etf_diff *diff, const etf_changes *changes,
                          const etf_shown *view, const char *noun, uint64_t top) {
  enum { UNKNOWN_ROWS = 5 };
  size_t changed = 0, unknown = 0;
  for (const etf_change *one = changes->items; one != ETF_END_OF(*changes); one++) {
    changed += one->significant;
    unknown += strcmp(one->verdict, "unknown") == 0;
  }
  etf_table table = ETF_TABLE(etf_operator_change_columns, *changes);
  table.row_count = changed + ETF_MIN(unknown, UNKNOWN_ROWS);
  table.row_count = top ? (size_t)ETF_MIN(table.row_count, top) : table.row_count;
  etf_print_paragraph_table(out, table, view + (diff->labels.count == 1));
  etf_print(out, changes->count > ETF_MIN(changed, table.row_count) ? "\n" : "");
  const char *gap = out->markdown ? "\n" : "";
  if (table.row_count < changed)
    etf_printf(out, "and %s (--verbose shows all)\n%s",
               ETF_COUNTED(changed - table.row_count, "smaller change"), gap);
  if (unknown)
    etf_printf(out, "%s unknown, with too little evidence\n%s", ETF_COUNTED(unknown, noun), gap);
  if (changed + unknown < changes->count)
    etf_printf(out, "%s unchanged\n", ETF_COUNTED(changes->count - changed - unknown, noun));
}

static void print_sizes(etf_printer *out, const etf_diff *diff) {
  for (const etf_size_change *one = diff->sizes;
       diff->has_sizes && one != diff->sizes + ETF_SIZE_KINDS; one++) {
    etf_print_heading(out, one->title);
    etf_printf(out, "%s -> %s", ETF_SIZED(one->before_bytes), ETF_SIZED(one->after_bytes));
    etf_printf(out, isfinite(one->change_percent) ? "   %+.1f%%\n" : "\n", one->change_percent);
  }
}

static void describe_output(etf_printer *out, const etf_output_change *one) {
  if (!one->is_comparable || one->is_identical) {
    etf_print(out, one->is_identical ? "identical"
                                     : "not compared, as the inputs or outputs differ in kind");
    return;
  }
  if (one->new_nans || one->new_infs) {
    etf_printf(out, "WRONG, with %s new NaN and %s new Inf", ETF_GROUPED(one->new_nans),
               ETF_GROUPED(one->new_infs));
    return;
  }
  etf_printf(out, "SNR %s", ETF_IN_DECIBELS(one->snr_db));
  if (one->worst_channel != ETF_ABSENT)
    etf_printf(out, ", channel %lld %s", (long long)one->worst_channel,
               ETF_IN_DECIBELS(one->worst_channel_snr_db));
  if (one->tops)
    etf_printf(out, ", same top in %.0f%% of %s", floor(one->top_agreement_percent),
               ETF_GROUPED(one->tops));
}

static void print_output(etf_printer *out, const etf_output_change *one, bool names_method) {
  char heading[32];
  snprintf(heading, sizeof heading, "output %lld", (long long)one->output);
  etf_printer line = etf_begin_line(out);
  if (names_method) {
    etf_print_text(&line, one->group.method);
    etf_print(&line, ": ");
  }
  describe_output(&line, one);
  etf_end_line(out, heading, &line);
}

// Of many, only the worst is shown.
static void print_outputs(etf_printer *out, const etf_diff *diff) {
  enum { MOST_SHOWN = 4 };
  const etf_output_change *first = diff->outputs.items, *worst = first;
  for (const etf_output_change *one = first; one != ETF_END_OF(diff->outputs); one++) {
    worst = one->snr_db < worst->snr_db || !worst->is_comparable ? one : worst;
    if (diff->outputs.count <= MOST_SHOWN)
      print_output(out, one, diff->labels.count > 1);
  }
  if (diff->outputs.count <= MOST_SHOWN)
    return;
  print_output(out, worst, diff->labels.count > 1);
  etf_print_line(out, "", "That is the worst of %zu outputs.", diff->outputs.count);
}

static void print_for_people(etf_printer *out, const etf_diff *diff, uint64_t top) {
  const etf_change *clusters = diff->clusters.items;
  size_t note = 0;
  while (note < diff->notes.all.count && diff->notes.all.items[note].group == ETF_ABSENT)
    note++;
  for (size_t i = 0, k = 0; i < diff->labels.count; i++) {
    const bool is_shown = !diff->labels.items[i].is_of_generations;
    if (is_shown)
      print_latency(out, &diff->labels.items[i], diff->labels.count > 1);
    for (; k < diff->clusters.count && clusters[k].group.number == (int64_t)i; k++)
      if (is_shown)
        print_latency(out, &clusters[k], false);
    etf_print_notes(out, &diff->notes, (int64_t)i, &note);
  }
  for (size_t i = 0; i < diff->phases.count; i++)
    print_latency(out, &diff->phases.items[i], diff->gated.count > 2);
  print_outputs(out, diff);
  print_evidence(out, diff);
  print_sizes(out, diff);
  etf_print_notes(out, &diff->notes, ETF_ABSENT, &(size_t){0});

  const bool is_by_layer = etf_is_by_layer(diff->by);
  print_changes(out, diff, &diff->rows, is_by_layer ? etf_layer_changes : etf_operator_changes,
                is_by_layer ? "layer" : "operator", top);
  print_changes(out, diff, &diff->foreign_rows, etf_foreign_changes, "event", top);
}

static void print_json(etf_printer *out, const char *key, const etf_diff *diff) {
  etf_json_open(out, key, '{');
  etf_json_row(out, "summary", etf_latency_change_columns, &diff->latency);
  print_evidence_json(out, &diff->evidence);
  etf_print_notes_json(out, &diff->notes);
  etf_json_open(out, "gate", '{');
  etf_json_word(out, "outcome", diff->outcome);
  etf_json_table(out, "reasons", ETF_TABLE(etf_note_columns, diff->reasons.all));
  etf_json_close(out, '}');
  etf_json_table(out, "labels", ETF_TABLE(etf_latency_change_columns, diff->labels));
  etf_json_table(out, "clusters", ETF_TABLE(etf_latency_change_columns, diff->clusters));
  etf_json_table(out, "phases", ETF_TABLE(etf_latency_change_columns, diff->phases));
  etf_json_table(out, "outputs", ETF_TABLE(etf_output_change_columns, diff->outputs));
  etf_json_open(out, "memory", '{');
  for (size_t i = 0; diff->has_sizes && i < ETF_SIZE_KINDS; i++)
    etf_json_row(out, diff->sizes[i].key, etf_size_change_columns, &diff->sizes[i]);
  etf_json_close(out, '}');
  etf_print_context_json(out, "before_context", diff->traces[0]);
  etf_print_context_json(out, "after_context", diff->traces[1]);
  etf_json_table(out, "rows", ETF_TABLE(etf_operator_change_columns, diff->rows));
  etf_json_table(out, "foreign_clock", ETF_TABLE(etf_operator_change_columns, diff->foreign_rows));
  etf_json_close(out, '}');
}

void etf_print_diff(etf_printer *out, const etf_diff *diff, uint64_t top, etf_format format) {
  if (etf_is_for_people(format)) {
    out->markdown = format == ETF_FORMAT_MARKDOWN;
    print_for_people(out, diff, top);
  } else if (format == ETF_FORMAT_CSV) {
    etf_print_csv(out, ETF_TABLE(etf_operator_change_columns, diff->rows));
    etf_print_csv_rows(out, ETF_TABLE(etf_operator_change_columns, diff->foreign_rows));
  } else {
    print_json(out, NULL, diff);
  }
}

etf_status etf_print_comparison(etf_printer *out, const char *key, etf_side sides[2],
                                const etf_report_options *options, etf_error *error) {
  etf_diff diff = {0};
  etf_report reports[2] = {0};
  const etf_status status = etf_compare(&diff, reports, sides, options,
                                        etf_evidence_of(sides[0].trace, sides[1].trace), error);
  if (status == ETF_OK)
    print_json(out, key, &diff);
  etf_diff_free(&diff);
  for (size_t i = 0; i < 2; i++) {
    sides[i].selection = reports[i].options.selection;
    etf_report_free(&reports[i]);
  }
  return status;
}
