// The result of `etfast accuracy`: the verdict first, and then the layers that do the most harm.
#include "render/views.h"

#include "format/bytes.h"

static void print_outputs(etf_printer *out, const etf_accuracy *accuracy) {
  const etf_accuracy_output *worst = accuracy->outputs.items;
  for (const etf_accuracy_output *one = worst; one != ETF_END_OF(accuracy->outputs); one++)
    worst = one->snr_db < worst->snr_db ? one : worst;
  if (!worst)
    return;
  etf_printer line = etf_begin_line(out);
  etf_print(&line, accuracy->summary.is_damaged ? "damaged: " : "");
  if (worst->nan_count || worst->inf_count)
    etf_printf(&line, "%s NaN and %s Inf", ETF_GROUPED(worst->nan_count),
               ETF_GROUPED(worst->inf_count));
  else
    etf_printf(&line, "SNR %s against float", ETF_IN_DECIBELS(worst->snr_db));
  if (isfinite(worst->snr_db) && worst->worst_channel != ETF_ABSENT)
    etf_printf(&line, "; channel %lld has %s", (long long)worst->worst_channel,
               ETF_IN_DECIBELS(worst->worst_channel_snr_db));
  etf_end_line(out, "output", &line);
}

static void print_culprit(etf_printer *out, const etf_accuracy_summary *summary) {
  if (!summary->cause) {
    etf_print_line(out, "culprit", "none");
    return;
  }
  etf_printer line = etf_begin_line(out);
  etf_print_text(&line, summary->culprit.module.size_bytes ? summary->culprit.module
                                                           : etf_text_of(ETF_OWN_CODE));
  etf_print(&line, ", ");
  etf_print_text(&line, summary->culprit_title);
  etf_print(&line, summary->culprit.source.data ? ", at " : "");
  etf_print_text(&line, summary->culprit.source);
  etf_end_line(out, "culprit", &line);
  etf_print_line(out, "  because", "%s", summary->evidence);
  etf_print_line(out, "  try", "%s", summary->advice);
}

void etf_print_accuracy_json(etf_printer *out, const char *key, const etf_accuracy *accuracy) {
  etf_json_open(out, key, '{');
  etf_json_row(out, "summary", etf_accuracy_summary_columns, &accuracy->summary);
  etf_json_table(out, "outputs", ETF_TABLE(etf_accuracy_output_columns, accuracy->outputs));
  etf_print_notes_json(out, &accuracy->notes);
  etf_json_table(out, "rows", ETF_TABLE(etf_accuracy_columns, accuracy->rows));
  etf_json_close(out, '}');
}

void etf_print_accuracy(etf_printer *out, const etf_accuracy *accuracy, etf_text title,
                        uint64_t top, etf_format format) {
  etf_table rows = ETF_TABLE(etf_accuracy_columns, accuracy->rows);
  if (format == ETF_FORMAT_JSON) {
    etf_print_accuracy_json(out, NULL, accuracy);
    return;
  }
  if (format == ETF_FORMAT_CSV) {
    etf_print_csv(out, rows);
    return;
  }
  out->markdown = format == ETF_FORMAT_MARKDOWN;
  etf_print_text(out, title);
  etf_printf(out, ": %s, on %s\n\n", ETF_COUNTED(rows.row_count, "layer"),
             ETF_COUNTED(accuracy->summary.inputs, "input"));
  print_outputs(out, accuracy);
  print_culprit(out, &accuracy->summary);
  etf_print_notes(out, &accuracy->notes, ETF_ABSENT, &(size_t){0});
  rows.row_count = top ? (size_t)ETF_MIN(top, rows.row_count) : rows.row_count;
  etf_print_paragraph_table(out, rows, etf_accuracy_shown);
  etf_print_hidden(out, (int64_t)(accuracy->rows.count - rows.row_count));
  etf_print(out, "\nA layer's impact is the output's SNR if only that layer had its error.\n");
}
