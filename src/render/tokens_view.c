// A language model's figures.
#include "render/views.h"

static void print_rate(etf_printer *out, double tokens_per_s, bool is_traced) {
  if (tokens_per_s >= 100 && tokens_per_s < 1e15)
    etf_print(out, ETF_GROUPED(rint(tokens_per_s)));
  else
    etf_printf(out, "%.3g", tokens_per_s);
  etf_printf(out, " tokens/s%s\n", is_traced ? ", with the tracer's cost" : "");
}

static void print_phases(etf_printer *out, const etf_llm *llm) {
  if (isnan(llm->first_token_us)) {
    etf_print_line(out, "first token",
                   "not known: the prompt was not recorded, or was fed a token at a time");
  } else {
    etf_print_line(out, "first token", "%s for a prompt of %s", ETF_TIME(llm->first_token_us),
                   ETF_COUNTED(llm->prompt_tokens, "token"));
    etf_print_heading(out, "prefill");
    print_rate(out, llm->prefill_tokens_per_s, llm->prefill_is_traced);
  }
  if (isnan(llm->decode_tokens_per_s))
    return;
  etf_print_heading(out, "decode");
  print_rate(out, llm->decode_tokens_per_s, llm->decode_is_traced);
}

static void print_growth(etf_printer *out, const etf_llm *llm, etf_table rows) {
  if (isnan(llm->early_us) || isnan(llm->late_us))
    return;
  etf_print_line(out, "a token takes", "%s near position %.0f, and %s near position %.0f",
                 ETF_TIME(llm->early_us), llm->early_position, ETF_TIME(llm->late_us),
                 llm->late_position);
  if (rows.row_count && out->wordiness == ETF_BRIEF) {
    const etf_row *most = rows.rows;
    etf_printer line = etf_begin_line(out);
    etf_print_text(&line, most->title);
    etf_printf(&line, ", from %s to %s", ETF_TIME(most->growth.early_us),
               ETF_TIME(most->growth.late_us));
    etf_end_line(out, "grows most", &line);
  } else if (rows.row_count) {
    etf_print(out, "\n");
    rows.row_count = rows.row_count < ETF_TABLE_ROWS ? rows.row_count : ETF_TABLE_ROWS;
    etf_print_table(out, rows, etf_growing_rows);
  } else if (llm->growth_is_judged) {
    etf_print_line(out, "", "no operator grew clearly more than the others");
  }
}

static void print_title(etf_printer *out, const etf_llm *llm, bool is_one_of_several) {
  etf_printer line = etf_begin_line(out);
  etf_print_section(&line, ETF_COUNTED(llm->generations, "generation"), (etf_text){0});
  if (is_one_of_several) {
    etf_print(&line, " with ");
    etf_print_text(&line, llm->title);
  }
  etf_print(&line, ": the model's time alone, without tokenizer and sampling");
  etf_end_line(out, NULL, &line);
  etf_print(out, "\n");
}

void etf_print_llms(etf_printer *out, const etf_report *report) {
  for (size_t i = 0, next_row = 0; i < report->llms.count; i++) {
    const etf_llm *llm = &report->llms.items[i];
    if (out->wordiness != ETF_BRIEF || report->llms.count > 1) {
      etf_print(out, i ? "\n" : "");
      print_title(out, llm, report->llms.count > 1);
    }
    print_phases(out, llm);
    print_growth(out, llm,
                 etf_take_group_rows(&report->growing_rows, (size_t)llm->group.number, &next_row));
  }
}
