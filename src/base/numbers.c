// strtoull and strtod, less the signs, spaces, hexadecimal and infinities that they also take.
#include "base/numbers.h"

#include "os/system.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool take_count(const char **text, uint64_t *count) {
  if (!isdigit((unsigned char)**text))
    return false;
  char *end;
  errno = 0;
  *count = strtoull(*text, &end, 10);
  *text = end;
  return errno == 0;
}

bool etf_parse_count(const char *text, uint64_t *count) {
  return take_count(&text, count) && !*text;
}

bool etf_parse_number(const char *text, double *number, const char **unit) {
  // The program that we are loaded into may write 1,5.
  const char *end;
  errno = 0;
  *number = etf_system_parse_double(text, &end);
  const bool in_range = errno == 0;
  *unit = end + (*end == ' ');
  const size_t length = (size_t)(end - text);
  return in_range && strspn(text, "0123456789.") && length &&
         strspn(text, "0123456789.eE+-") >= length;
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
    ++*text;
    if (isdigit((unsigned char)**text) && !take_count(text, last))
      return false;
  }
  return *first <= *last && (!**text || **text == ',');
}
