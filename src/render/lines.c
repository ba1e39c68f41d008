// The pieces that all views for people are made of.
#include "render/views.h"

void etf_print_count(etf_printer *out, uint64_t count, const char *noun) {
  etf_printf(out, "%s %s%s", ETF_GROUPED(count), noun, count == 1 ? "" : "s");
}

void etf_print_section_mark(etf_printer *out) {
  etf_print(out, out->markdown ? "### " : "== ");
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

void etf_print_note(etf_printer *out, bool applies, const char *note) {
  if (!applies)
    return;
  etf_print_heading(out, "note");
  etf_printf(out, "%s\n", note);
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
