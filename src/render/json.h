// The one JSON writer. A key is a word of our own, or null in a list and for the outermost value.
#ifndef ETF_RENDER_JSON_H
#define ETF_RENDER_JSON_H

#include "base/columns.h"
#include "base/escape.h"

// The bracket is one of {}[]. The outermost value ends its line.
void etf_json_open(etf_printer *out, const char *key, char bracket);
void etf_json_close(etf_printer *out, char bracket);

// Begins a member, whose value the caller prints.
void etf_json_key(etf_printer *out, const char *key);

// What is absent, or not finite, becomes null.
void etf_json_text(etf_printer *out, const char *key, etf_text text);
void etf_json_word(etf_printer *out, const char *key, const char *word);
void etf_json_number(etf_printer *out, const char *key, double number);
void etf_json_count(etf_printer *out, const char *key, int64_t count);
void etf_json_flag(etf_printer *out, const char *key, bool flag);

// A row's cells as members of the open object; as an object of their own; and a list of those.
void etf_json_cells(etf_printer *out, etf_columns columns, const void *row);
void etf_json_row(etf_printer *out, const char *key, etf_columns columns, const void *row);
void etf_json_table(etf_printer *out, const char *key, etf_table table);

#endif
