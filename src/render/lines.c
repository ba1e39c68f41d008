// The pieces that all views for people are made of.
#include "render/views.h"

void etf_print_section(etf_printer *out, const char *words, etf_text title) {
  etf_printf(out, "%s %s", out->markdown ? "###" : "==", words);
  etf_print_text(out, title);
}

void etf_print_heading(etf_printer *out, const char *heading) {
  if (out->markdown) {
    // An empty one goes on with the line above, and an indented one stands under it.
    const int indent = (int)strspn(heading, " ");
    etf_printf(out, *heading ? "%*s- **%s** " : "%*s  %s", indent, "", heading + indent);
    return;
  }
  etf_print_style(out, ETF_BOLD);
  etf_printf(out, "%-15s", heading);
  etf_print_style(out, ETF_PLAIN);
}

void etf_print_paragraph_table(etf_printer *out, etf_table rows, const etf_shown *view) {
  if (!rows.row_count)
    return;
  etf_print(out, "\n");
  etf_print_table(out, rows, view);
}

enum { LINE_COLUMNS = 100, HEADING_COLUMNS = 15 };

// Up to the next space that is not within code.
static size_t word_bytes(const char *words) {
  size_t end = 0;
  for (bool is_code = false; words[end] && (words[end] != ' ' || is_code); end++)
    is_code ^= words[end] == '`';
  return end;
}

void etf_print_wrapped(etf_printer *out, const char *heading, const char *words) {
  const size_t columns = out->columns ? ETF_MIN(out->columns, LINE_COLUMNS) : LINE_COLUMNS;
  etf_print_heading(out, heading);
  for (size_t used = HEADING_COLUMNS; *words; words += *words == ' ') {
    const size_t size_bytes = word_bytes(words);
    if (used > HEADING_COLUMNS && used + 1 + size_bytes > columns && !out->markdown) {
      etf_printf(out, "\n%*s", HEADING_COLUMNS, "");
      used = HEADING_COLUMNS;
    }
    etf_printf(out, "%s%.*s", used > HEADING_COLUMNS ? " " : "", (int)size_bytes, words);
    used += size_bytes + (used > HEADING_COLUMNS);
    words += size_bytes;
  }
  etf_print(out, "\n");
}

void etf_print_notes(etf_printer *out, const etf_notes *notes, int64_t group, size_t *next) {
  for (; *next < notes->all.count && notes->all.items[*next].group == group; ++*next)
    etf_print_wrapped(out, "note", notes->all.items[*next].text);
}

void etf_print_notes_json(etf_printer *out, const etf_notes *notes) {
  etf_json_table(out, "notes", ETF_TABLE(etf_note_columns, notes->all));
}

void etf_print_more(etf_printer *out, int64_t count, const char *remedy) {
  if (!count)
    return;
  etf_print(out, out->markdown ? "\n" : "");
  etf_print_style(out, ETF_DIM);
  etf_printf(out, "and %s more (%s)", ETF_GROUPED(count), remedy);
  etf_print_style(out, ETF_PLAIN);
  etf_print(out, "\n");
}

void etf_print_hidden(etf_printer *out, int64_t count) {
  etf_print_more(out, count, "--top 0 shows all");
}
