// The caveats that go with a result. Each is worded once, and every view shows the same list.
#ifndef ETF_BASE_NOTES_H
#define ETF_BASE_NOTES_H

#include "base/columns.h"
#include "base/dictionary.h"

// The text is full sentences. Code and the user's names stand between backticks, and are escaped,
// so it is safe in a terminal and in Markdown as it is.
typedef struct etf_note {
  const char *id, *text;
  int64_t group; // ETF_ABSENT if it is about the whole result.
} etf_note;

// A zeroed one is empty.
typedef struct etf_notes {
  ETF_ARRAY(etf_note) all;
  etf_dictionary texts;
  bool failed; // Memory ran out.
} etf_notes;

extern const etf_columns etf_note_columns;

// Both add the note only if it applies.
__attribute__((format(printf, 5, 6))) void
etf_note_on(etf_notes *notes, int64_t group, bool applies, const char *id, const char *format, ...);
#define ETF_NOTE(notes, ...) etf_note_on((notes), ETF_ABSENT, __VA_ARGS__)

// A name of the user's, for a "%s". It lasts as long as the notes.
const char *etf_note_name(etf_notes *notes, etf_text name);
// The same for what the printer holds, which it frees.
const char *etf_note_words(etf_notes *notes, etf_printer *words);

void etf_notes_free(etf_notes *notes);

#endif
