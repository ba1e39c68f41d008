// Messages on standard error.
#include "terminal/command_line.h"

#include "base/escape.h"

#include <stdarg.h>
#include <stdlib.h>

static void say(const char *format, va_list arguments) {
  char message[2048];
  vsnprintf(message, sizeof message, format, arguments);
  etf_printer out = {.file = stderr};
  etf_print(&out, "etfast: ");
  etf_print_text(&out, etf_text_of(message));
  etf_print(&out, "\n");
  etf_print_flush(&out);
  free(out.bytes.items);
}

void etf_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
}

void etf_die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
  exit(ETF_EXIT_BAD_INPUT);
}

void etf_require(etf_status status, const etf_error *error) {
  if (status != ETF_OK)
    etf_die("%s", error->message);
}
