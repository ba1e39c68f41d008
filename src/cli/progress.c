// One line on standard error, written over five times a second.
#include "cli/progress.h"

#include "os/system.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { UPDATE_NS = 200000000 };
#define CLEAR_LINE "\r\033[K"

static volatile sig_atomic_t interrupted;
static bool on_terminal;

static void stop_early(int signal_number) {
  interrupted = 1;
  signal(signal_number, SIG_DFL);
}

void etf_progress_catch_interrupt(void) {
  on_terminal = isatty(STDERR_FILENO);
  signal(SIGINT, stop_early);
}

bool etf_progress_was_interrupted(void) {
  return interrupted;
}

bool etf_progress_next(etf_progress *loop) {
  if (loop->begun == loop->count || interrupted) {
    if (on_terminal && loop->begun)
      fputs(CLEAR_LINE, stderr);
    return false;
  }
  loop->begun++;
  if (on_terminal && etf_monotonic_ns() >= loop->next_update_ns) {
    fprintf(stderr, CLEAR_LINE "%s %llu of %llu", loop->what, (unsigned long long)loop->begun,
            (unsigned long long)loop->count);
    loop->next_update_ns = etf_monotonic_ns() + UPDATE_NS;
  }
  return true;
}
