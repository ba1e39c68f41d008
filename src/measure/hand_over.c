// A raw log is a third of a dump's size, and has no limit of 2 GiB.
#include "measure/hand_over.h"

#include "measure/checkpoints.h"
#include "terminal/command_line.h"

#include <etfast/etfast.h>

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static FILE *channel;

static void *leave_with_reader(void *unused) {
  (void)unused;
  while (poll(&(struct pollfd){.fd = fileno(channel)}, 1, -1) <= 0) {
  }
  _exit(ETF_EXIT_OK);
}

void etf_hand_over_begin(void) {
  pthread_t watcher;
  const int copy = dup(STDOUT_FILENO);
  if (copy < 0 || !(channel = fdopen(copy, "wb")) || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ||
      (errno = pthread_create(&watcher, NULL, leave_with_reader, NULL)))
    etf_die("cannot prepare to hand the recording over: %s", strerror(errno));
}

void etf_hand_over_before_restart(void) {
  dup2(fileno(channel), STDOUT_FILENO);
}

static void require_written(bool is_written) {
  if (!is_written || fflush(channel) != 0)
    etf_die("cannot hand the recording over: %s", strerror(errno));
}

void etf_hand_over_log(etf_recorder *recorder) {
  const etf_stream stream = etf_stdio_stream(channel);
  require_written(etf_write_log(recorder, &stream) == ETF_OK);
}

void etf_hand_over_dump(const void *dump, size_t size_bytes) {
  require_written(fwrite(dump, 1, size_bytes, channel) == size_bytes);
}

void etf_hand_over_failure(const etf_method_plan *plan, size_t instruction) {
  etf_failure failure = {ETF_FAILURE_MARK, .side = plan->side,
                         .instruction = (uint32_t)instruction};
  strncpy(failure.method, plan->name, sizeof failure.method - 1);
  etf_checkpoint_now();
  if (channel && write(fileno(channel), &failure, sizeof failure) < 0)
    return;
}
