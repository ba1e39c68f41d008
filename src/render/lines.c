// The pieces that all views for people are made of.
#include "format/bytes.h"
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
  etf_printf(out, "%-*s", ETF_HEADING_COLUMNS, heading);
  etf_print_style(out, ETF_PLAIN);
}

void etf_print_paragraph_table(etf_printer *out, etf_table rows, const etf_shown *view) {
  if (!rows.row_count)
    return;
  etf_print(out, "\n");
  etf_print_table(out, rows, view);
}

// Figures that three spaces set apart stay together, and so does code, where a line can hold them.
static size_t unbroken_bytes(etf_text rest, size_t room, bool has_figures) {
  size_t end = 0;
  while (has_figures && end < rest.size_bytes &&
         !etf_text_starts_with(etf_text_from(rest, end), "   ") && end <= room)
    end++;
  if (end && end <= room)
    return end;
  end = 0;
  for (bool is_code = false;
       end < rest.size_bytes && (rest.data[end] != ' ' || (is_code && end <= room)); end++)
    is_code ^= rest.data[end] == '`';
  const char *space = end > room ? memchr(rest.data, ' ', end) : NULL;
  return space ? (size_t)(space - rest.data) : end;
}

static void print_words(etf_printer *out, size_t indent, etf_text words) {
  const size_t columns =
      out->columns ? ETF_MIN(out->columns, ETF_SCREEN_COLUMNS) : ETF_SCREEN_COLUMNS;
  bool has_figures = false;
  for (size_t i = 0; i < words.size_bytes; i++)
    has_figures |= etf_text_starts_with(etf_text_from(words, i), "   ");
  for (size_t used = indent; words.size_bytes;) {
    size_t spaces = 0;
    while (spaces < words.size_bytes && words.data[spaces] == ' ')
      spaces++;
    words = etf_text_from(words, spaces);
    const etf_text piece = {words.data,
                            unbroken_bytes(words, columns - ETF_MIN(indent, columns), has_figures)};
    if (used > indent && used + spaces + etf_columns_of(piece) > columns && !out->markdown) {
      etf_print(out, "\n");
      used = 0;
      spaces = indent;
    }
    etf_printf(out, "%*s", (int)spaces, "");
    etf_print_bytes(out, piece.data, piece.size_bytes);
    used += spaces + etf_columns_of(piece);
    words = etf_text_from(words, piece.size_bytes);
  }
  etf_print(out, "\n");
}

void etf_end_line(etf_printer *out, const char *heading, etf_printer *line) {
  if (heading)
    etf_print_heading(out, heading);
  print_words(out, heading ? ETF_HEADING_COLUMNS : 0, etf_printed(line));
  etf_print_release(line, out);
}

void etf_print_line(etf_printer *out, const char *heading, const char *format, ...) {
  etf_printer line = etf_begin_line(out);
  va_list arguments;
  va_start(arguments, format);
  etf_vprintf(&line, format, arguments);
  va_end(arguments);
  etf_end_line(out, heading, &line);
}

void etf_print_notes(etf_printer *out, const etf_notes *notes, int64_t group, size_t *next) {
  for (; *next < notes->all.count && notes->all.items[*next].group == group; ++*next)
    etf_print_line(out, "note", "%s", notes->all.items[*next].text);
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
