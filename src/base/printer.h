// Buffered output, to a file or to memory.
#ifndef ETF_BASE_PRINTER_H
#define ETF_BASE_PRINTER_H

#include "base/array.h"
#include "base/text.h"
#include "base/words.h"

#include <stdarg.h>
#include <stdio.h>

// How much a view for people says. The brief one is a command's default, and fits one screen.
typedef enum etf_wordiness { ETF_USUAL, ETF_BRIEF, ETF_VERBOSE } etf_wordiness;

// A zeroed one prints to memory, where free() releases `bytes.items`.
typedef struct etf_printer {
  ETF_ARRAY(char) bytes;
  FILE *file;
  int error;      // The first errno. After it, nothing more is printed.
  size_t columns; // That a line of a table should keep within; 0 for no limit.
  etf_wordiness wordiness;
  bool colour;
  bool markdown; // What is for people is then worded as Markdown.
  struct {
    int depth;
    bool has_member, is_compact; // The first is of the innermost object or list.
  } json;
} etf_printer;

void etf_print_slowly(etf_printer *out, const char *data, size_t size_bytes);

static inline void etf_print_bytes(etf_printer *out, const char *data, size_t size_bytes) {
  if (size_bytes >= out->bytes.capacity - out->bytes.count) {
    etf_print_slowly(out, data, size_bytes);
  } else if (size_bytes) { // An empty text may be null, which memcpy does not allow.
    memcpy(out->bytes.items + out->bytes.count, data, size_bytes);
    out->bytes.count += size_bytes;
  }
}

// For our own words only.
static inline void etf_print(etf_printer *out, const char *words) {
  etf_print_bytes(out, words, strlen(words));
}
__attribute__((format(printf, 2, 3))) void etf_printf(etf_printer *out, const char *format, ...);

__attribute__((format(printf, 2, 0))) void etf_vprintf(etf_printer *out, const char *format,
                                                       va_list arguments);
void etf_print_flush(etf_printer *out);

// What a printer to memory holds. It lasts until more is printed.
static inline etf_text etf_printed(const etf_printer *out) {
  return (etf_text){out->bytes.items, out->bytes.count};
}

// Its errors stay in the printer.
etf_stream etf_printer_stream(etf_printer *out);

// Frees a scratch printer, and passes its error on to the printer that it served.
void etf_print_release(etf_printer *scratch, etf_printer *served);

void etf_print_unsigned(etf_printer *out, uint64_t number);
void etf_print_signed(etf_printer *out, int64_t number);
// Thousandths, as "12.345" with no trailing zeros.
void etf_print_thousandths(etf_printer *out, uint64_t thousandths);
// Both have a point in any locale. The second has 15 digits.
void etf_print_digits(etf_printer *out, double number, int count);
void etf_print_number(etf_printer *out, double number);
// Bold or dim, if the printer has colour.
typedef enum etf_style { ETF_PLAIN, ETF_BOLD, ETF_DIM } etf_style;
void etf_print_style(etf_printer *out, etf_style style);

#endif
