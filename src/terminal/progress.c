// One line on standard error, written over five times a second.
#include "terminal/progress.h"

#include "os/command.h"
#include "os/system.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { UPDATE_NS = 200000000 };
#define CLEAR_LINE "\r\033[K"

static volatile sig_atomic_t interrupted;
static bool on_terminal;

static void (*next_handler)(int);

static void stop_early(int signal_number) {
  interrupted = 1;
  etf_command_interrupt_child(); // NOLINT(bugprone-signal-handler): it only calls kill.
  signal(signal_number, next_handler);
}

void etf_progress_catch_interrupt(bool second_one_ends) {
  on_terminal = isatty(STDERR_FILENO) || getenv(ETF_PROGRESS_VARIABLE);
  void (*const before)(int) = signal(SIGINT, stop_early);
  next_handler = second_one_ends ? before : stop_early;
}

bool etf_progress_was_interrupted(void) {
  return interrupted;
}

void etf_progress_show(const char *text) {
  if (on_terminal)
    fprintf(stderr, CLEAR_LINE "%s", text);
}

void etf_progress_cool_down(uint64_t wait_ns) {
  const uint64_t end_ns = etf_monotonic_ns() + wait_ns;
  if (!wait_ns)
    return;
  etf_progress_show("cooling down");
  for (uint64_t now_ns; !interrupted && (now_ns = etf_monotonic_ns()) < end_ns;)
    nanosleep(
        &(struct timespec){0, end_ns - now_ns < UPDATE_NS ? (long)(end_ns - now_ns) : UPDATE_NS},
        NULL);
  etf_progress_show("");
}

void etf_progress_limit(etf_progress *loop, double seconds) {
  loop->deadline_ns = seconds > 0 ? etf_monotonic_ns() + (uint64_t)(seconds * 1e9) : 0;
}

bool etf_progress_is_over(const etf_progress *loop) {
  return loop->begun == loop->count || interrupted ||
         (loop->deadline_ns && loop->begun > 1 && etf_monotonic_ns() >= loop->deadline_ns);
}

bool etf_progress_next(etf_progress *loop) {
  if (etf_progress_is_over(loop)) {
    if (loop->begun)
      etf_progress_show("");
    return false;
  }
  loop->begun++;
  if (on_terminal && etf_monotonic_ns() >= loop->next_update_ns) {
    char text[100];
    snprintf(text, sizeof text, loop->count == UINT64_MAX ? "%s %llu" : "%s %llu of %llu",
             loop->what, (unsigned long long)loop->begun, (unsigned long long)loop->count);
    etf_progress_show(text);
    loop->next_update_ns = etf_monotonic_ns() + UPDATE_NS;
  }
  return true;
}
