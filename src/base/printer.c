// The buffer, and numbers. A trace has millions of them, so the common ones avoid printf.
#include "base/printer.h"

#include "format/bytes.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { FILE_BUFFER_BYTES = 128 << 10 };

static void write_out(etf_printer *out, const char *data, size_t size_bytes) {
  if (!out->error && size_bytes &&
      (fwrite(data, 1, size_bytes, out->file) != size_bytes || fflush(out->file) != 0))
    out->error = errno;
}

void etf_print_flush(etf_printer *out) {
  if (!out->file)
    return;
  write_out(out, out->bytes.items, out->bytes.count);
  out->bytes.count = 0;
}

void etf_print_release(etf_printer *scratch, etf_printer *served) {
  if (!served->error)
    served->error = scratch->error;
  free(scratch->bytes.items);
}

void etf_print_slowly(etf_printer *out, const char *data, size_t size_bytes) {
  etf_print_flush(out);
  if (out->file && size_bytes >= FILE_BUFFER_BYTES) {
    write_out(out, data, size_bytes);
  } else if (!ETF_RESERVE(out->bytes,
                          out->file ? FILE_BUFFER_BYTES : out->bytes.count + size_bytes + 1)) {
    out->error = ENOMEM;
  } else if (size_bytes) {
    memcpy(out->bytes.items + out->bytes.count, data, size_bytes);
    out->bytes.count += size_bytes;
  }
}

static etf_status print_streamed(void *out, const void *data, size_t size_bytes) {
  etf_print_bytes(out, data, size_bytes);
  return ETF_OK;
}

etf_stream etf_printer_stream(etf_printer *out) {
  return (etf_stream){print_streamed, out};
}

void etf_vprintf(etf_printer *out, const char *format, va_list arguments) {
  char *text;
  const int size_bytes = vasprintf(&text, format, arguments);
  if (size_bytes < 0) {
    out->error = ENOMEM;
    return;
  }
  etf_print_bytes(out, text, (size_t)size_bytes);
  free(text);
}

void etf_printf(etf_printer *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  etf_vprintf(out, format, arguments);
  va_end(arguments);
}

void etf_print_unsigned(etf_printer *out, uint64_t number) {
  char digits[20], *first = digits + sizeof digits;
  do
    *--first = (char)('0' + number % 10);
  while (number /= 10);
  etf_print_bytes(out, first, (size_t)(digits + sizeof digits - first));
}

void etf_print_signed(etf_printer *out, int64_t number) {
  if (number < 0)
    etf_print(out, "-");
  etf_print_unsigned(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void etf_print_thousandths(etf_printer *out, uint64_t thousandths) {
  unsigned rest = (unsigned)(thousandths % 1000);
  const char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                           (char)('0' + rest % 10)};
  etf_print_unsigned(out, thousandths / 1000);
  size_t length = rest ? sizeof fraction : 0;
  while (length && fraction[length - 1] == '0')
    length--;
  etf_print_bytes(out, fraction, length);
}

void etf_print_digits(etf_printer *out, double number, int count) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.*g", count, number);
  char *comma = strchr(digits, ',');
  if (comma)
    *comma = '.';
  etf_print_bytes(out, digits, ETF_MIN(strlen(digits), sizeof digits));
}

void etf_print_number(etf_printer *out, double number) {
  // Most are whole nanoseconds, in microseconds, with rounding error from being summed.
  double thousandths = number * 1000, whole = rint(thousandths);
  if (number >= 0 && thousandths < 1e15 && fabs(thousandths - whole) <= whole * 1e-12) {
    etf_print_thousandths(out, (uint64_t)whole);
    return;
  }
  etf_print_digits(out, number, 15);
}

void etf_print_style(etf_printer *out, etf_style style) {
  static const char *const codes[] = {"\033[0m", "\033[1m", "\033[2m"};
  if (out->colour && !out->markdown)
    etf_print(out, codes[style]);
}
