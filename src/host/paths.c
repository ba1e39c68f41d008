// Numbers go before the extension.
#include "host/paths.h"

#include "os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_DIGITS = 9 };

// With its dot; or the path's end.
static const char *extension_of(const char *path) {
  const char *name = etf_path_name(path), *dot = strrchr(name, '.');
  return dot && dot != name ? dot : name + strlen(name);
}

static const char *drained_extension_of(const char *path) {
  return *extension_of(path) ? extension_of(path) : ".etdp";
}

static char *with_number(const char *path, const char *number, const char *extension) {
  const size_t size_bytes = strlen(path) + strlen(number) + strlen(extension) + 1;
  char *numbered = malloc(size_bytes);
  if (numbered)
    snprintf(numbered, size_bytes, "%.*s%s%s", (int)(extension_of(path) - path), path, number,
             extension);
  return numbered;
}

char *etf_member_path(const char *path, unsigned member) {
  char number[16] = "";
  if (member)
    snprintf(number, sizeof number, "-%u", member);
  return with_number(path, number, extension_of(path));
}

char *etf_drain_file_path(const char *path, unsigned number) {
  char digits[16];
  snprintf(digits, sizeof digits, ".%03u", number);
  return with_number(path, digits, drained_extension_of(path));
}

// Takes a mark and a number off the front, if it is padded with zeros to `width` and no further.
static bool take_number(const char **text, char mark, size_t width, unsigned *number) {
  const size_t digits = **text == mark ? strspn(*text + 1, "0123456789") : 0;
  if (digits < width || digits > MAX_DIGITS || (digits > width && (*text)[1] == '0'))
    return false;
  *number = (unsigned)strtoul(*text + 1, NULL, 10);
  *text += 1 + digits;
  return true;
}

bool etf_path_is_of(const char *path, const char *name, etf_path_numbers *numbers) {
  const size_t stem_bytes = (size_t)(extension_of(path) - etf_path_name(path));
  if (strncmp(name, etf_path_name(path), stem_bytes) != 0)
    return false;
  name += stem_bytes;
  *numbers = (etf_path_numbers){0};
  if (take_number(&name, '-', 1, &numbers->member) && !numbers->member)
    return false;
  if (strcmp(name, extension_of(path)) == 0)
    return true;
  numbers->is_drained = true;
  return take_number(&name, '.', 3, &numbers->file) &&
         strcmp(name, drained_extension_of(path)) == 0;
}

uint64_t etf_new_recording_id(void) {
  return (etf_monotonic_ns() ^ (uint64_t)time(NULL) << 32 ^ (uint64_t)getpid() << 42) | 1;
}
