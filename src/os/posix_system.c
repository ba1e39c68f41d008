// The part of system.h that every POSIX system has alike.
#include "os/system.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

void etf_system_describe(char *text, size_t capacity_bytes) {
  struct utsname system = {0};
  uname(&system);
  snprintf(text, capacity_bytes, "%.64s %.64s %.64s", system.sysname, system.release,
           system.machine);
}

double etf_system_parse_double(const char *text, const char **end) {
  *end = text;
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain)
    return 0;
  const locale_t programs = uselocale(plain);
  errno = 0;
  const double number = strtod(text, (char **)end);
  const int cause = errno;
  uselocale(programs);
  freelocale(plain);
  errno = cause;
  return number;
}

static const etf_fork_handlers *_Atomic fork_handlers;

static void install_fork_handlers(void) {
  const etf_fork_handlers *handlers = fork_handlers;
  pthread_atfork(handlers->before, handlers->in_parent, handlers->in_child);
}

void etf_system_watch_forks(const etf_fork_handlers *handlers) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  fork_handlers = handlers;
  pthread_once(&once, install_fork_handlers);
}
