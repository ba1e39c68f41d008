// The list keeps its own copy of every text.
#include "base/notes.h"

#include "base/error.h"
#include "base/escape.h"

#include <stdlib.h>

static const etf_column columns[] = {
    ETF_COLUMN(etf_note, id, "id", NULL, ETF_WORD,
               .meaning = "What the note is about. The ids are stable."),
    ETF_COLUMN(etf_note, text, "text", NULL, ETF_WORD,
               .meaning = "The note in words, which may change."),
    ETF_COLUMN(etf_note, group, "group", NULL, ETF_INDEX)};
const etf_columns etf_note_columns = ETF_COLUMNS(columns);

const char *etf_note_words(etf_notes *notes, etf_printer *words) {
  const char *kept = etf_dictionary_keep(&notes->texts, etf_printed(words)).data;
  notes->failed |= !kept || words->error;
  free(words->bytes.items);
  return kept ? kept : "";
}

void etf_note_on(etf_notes *notes, int64_t group, bool applies, const char *id, const char *format,
                 ...) {
  if (!applies)
    return;
  etf_printer words = {0};
  va_list arguments;
  va_start(arguments, format);
  etf_vprintf(&words, format, arguments);
  va_end(arguments);
  const etf_note note = {id, etf_note_words(notes, &words), group};
  notes->failed |= !ETF_APPEND(notes->all, note);
}

const char *etf_note_name(etf_notes *notes, etf_text name) {
  etf_printer words = {.markdown = true};
  etf_print_text(&words, name);
  return etf_note_words(notes, &words);
}

void etf_notes_free(etf_notes *notes) {
  free(notes->all.items);
  etf_dictionary_free(&notes->texts);
  *notes = (etf_notes){0};
}
