// Formatting of error messages.
#include "base/error.h"

#include <inttypes.h>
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

etf_grouped etf_group_digits(uint64_t count) {
  char digits[21];
  etf_grouped grouped = {""};
  char *to = grouped.text;
  int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
  for (int i = 0; i < length; i++) {
    if (i && (length - i) % 3 == 0)
      *to++ = ',';
    *to++ = digits[i];
  }
  return grouped;
}
