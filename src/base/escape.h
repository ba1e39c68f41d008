// The one place where users' text is made safe.
#ifndef ETF_BASE_ESCAPE_H
#define ETF_BASE_ESCAPE_H

#include "base/printer.h"

// For a terminal: control characters and invalid bytes appear as escapes such as \x1b.
// In Markdown it is a code span, since GitHub finds links, mentions and issues in any other text.
void etf_print_text(etf_printer *out, etf_text text);
// Text that is safe for a terminal, as such a span.
void etf_print_code_span(etf_printer *out, etf_text text, bool is_in_table);
// The same, quoted, and with an apostrophe before what a spreadsheet would take for a formula.
void etf_print_csv_text(etf_printer *out, etf_text text);
// A JSON string that is also safe inside HTML. Invalid bytes become U+FFFD.
void etf_print_json_text(etf_printer *out, etf_text text);
void etf_print_hex(etf_printer *out, etf_text bytes);
void etf_print_json_hex(etf_printer *out, etf_text bytes);

#endif
