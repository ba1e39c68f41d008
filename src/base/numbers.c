// Parsed by hand: strtod follows the locale of whatever program we are loaded into.
#include "base/numbers.h"

#include <strings.h>

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool take_count(const char **text, uint64_t *count) {
  const char *first = *text;
  for (*count = 0; is_digit(**text); ++*text)
    if (__builtin_mul_overflow(*count, 10, count) ||
        __builtin_add_overflow(*count, (uint64_t)(**text - '0'), count))
      return false;
  return *text != first;
}

bool etf_parse_count(const char *text, uint64_t *count) {
  return take_count(&text, count) && !*text;
}

bool etf_parse_number(const char *text, double *number, const char **unit) {
  double digits = 0, divisor = 1;
  int digit_count = 0;
  for (bool in_fraction = false; is_digit(*text) || (*text == '.' && !in_fraction); text++) {
    in_fraction |= *text == '.';
    if (*text == '.')
      continue;
    digits = 10 * digits + (*text - '0');
    divisor *= in_fraction ? 10 : 1;
    digit_count++;
  }
  if (*text == 'e' || *text == 'E') {
    bool negative = *++text == '-';
    text += negative || *text == '+';
    uint64_t exponent;
    if (!take_count(&text, &exponent) || exponent > 99)
      return false;
    while (exponent--)
      *(negative ? &divisor : &digits) *= 10;
  }
  *number = digits / divisor;
  *unit = text + (*text == ' ');
  return digit_count > 0 && digit_count < 99;
}

typedef struct unit {
  const char *name;
  double factor;
} unit;

static bool parse_with_unit(const char *text, const unit *units, double *value) {
  const char *name;
  if (!etf_parse_number(text, value, &name))
    return false;
  while (units->name && strcasecmp(name, units->name) != 0)
    units++;
  *value *= units->factor;
  return units->name && *value < 1e19;
}

static bool parse_whole(const char *text, const unit *units, uint64_t *whole) {
  double value;
  if (!parse_with_unit(text, units, &value))
    return false;
  *whole = (uint64_t)(value + 0.5);
  return true;
}

bool etf_parse_bytes(const char *text, uint64_t *size_bytes) {
  static const unit units[] = {{"", 1},        {"B", 1},         {"K", 1 << 10},   {"KiB", 1 << 10},
                               {"KB", 1e3},    {"M", 1 << 20},   {"MiB", 1 << 20}, {"MB", 1e6},
                               {"G", 1 << 30}, {"GiB", 1 << 30}, {"GB", 1e9},      {NULL, 0}};
  return parse_whole(text, units, size_bytes);
}

bool etf_parse_duration_ns(const char *text, uint64_t *ns) {
  static const unit units[] = {{"ns", 1},   {"us", 1e3}, {"µs", 1e3},
                               {"ms", 1e6}, {"s", 1e9},  {NULL, 0}};
  return parse_whole(text, units, ns);
}

bool etf_parse_hertz(const char *text, double *hertz) {
  static const unit units[] = {{"", 1},      {"Hz", 1},  {"k", 1e3},   {"kHz", 1e3}, {"M", 1e6},
                               {"MHz", 1e6}, {"G", 1e9}, {"GHz", 1e9}, {NULL, 0}};
  return parse_with_unit(text, units, hertz) && *hertz >= 1;
}

bool etf_parse_range(const char **text, uint64_t *first, uint64_t *last) {
  if (!take_count(text, first))
    return false;
  *last = *first;
  if (**text == '-') {
    *last = UINT64_MAX;
    if (is_digit(*++*text) && !take_count(text, last))
      return false;
  }
  return *first <= *last && (!**text || **text == ',');
}
