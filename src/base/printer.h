// Buffered output, to a file or to memory, and the one place where users' text is made safe.
#ifndef ETF_BASE_PRINTER_H
#define ETF_BASE_PRINTER_H

#include "base/array.h"
#include "base/text.h"

#include <stdio.h>

// A zeroed one prints to memory, where free() releases `bytes.items`.
typedef struct etf_printer {
  ETF_ARRAY(char) bytes;
  FILE *file;
  int error; // The first errno. After it, nothing more is printed.
  bool colour;
} etf_printer;

void etf_print_slowly(etf_printer *out, const char *data, size_t size_bytes);

static inline void etf_print_bytes(etf_printer *out, const char *data, size_t size_bytes) {
  if (size_bytes >= out->bytes.capacity - out->bytes.count) {
    etf_print_slowly(out, data, size_bytes);
    return;
  }
  memcpy(out->bytes.items + out->bytes.count, data, size_bytes);
  out->bytes.count += size_bytes;
}

// For our own words only.
static inline void etf_print(etf_printer *out, const char *words) {
  etf_print_bytes(out, words, strlen(words));
}
__attribute__((format(printf, 2, 3))) void etf_printf(etf_printer *out, const char *format, ...);

void etf_print_flush(etf_printer *out);

void etf_print_unsigned(etf_printer *out, uint64_t number);
void etf_print_signed(etf_printer *out, int64_t number);
// Thousandths, as "12.345" with no trailing zeros.
void etf_print_thousandths(etf_printer *out, uint64_t thousandths);
// To 15 digits, with a point in any locale.
void etf_print_number(etf_printer *out, double number);
// "1.84 ms".
void etf_print_duration(etf_printer *out, double us);

// Bold or dim, if the printer has colour.
typedef enum etf_style { ETF_PLAIN, ETF_BOLD, ETF_DIM } etf_style;
void etf_print_style(etf_printer *out, etf_style style);

// For a terminal: control characters and invalid bytes appear as escapes such as \x1b.
void etf_print_text(etf_printer *out, etf_text text);
// The same, quoted, and with an apostrophe before what a spreadsheet would take for a formula.
void etf_print_csv_text(etf_printer *out, etf_text text);
// A JSON string that is also safe inside HTML. Invalid bytes become U+FFFD.
void etf_print_json_text(etf_printer *out, etf_text text);
void etf_print_hex(etf_printer *out, etf_text bytes);

// The columns that valid, printable text takes in a terminal.
size_t etf_text_columns(etf_text text);
// Its longest start that takes no more than `columns`.
etf_text etf_text_cut(etf_text text, size_t columns);

#endif
