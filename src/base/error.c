// Formatting of error messages.
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void etf_error_set(etf_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}

void etf_error_name_file(etf_error *error, const char *path) {
  const etf_error cause = *error;
  etf_error_set(error, "%.300s: %s", strcmp(path, "-") == 0 ? "standard input" : path,
                cause.message);
}
