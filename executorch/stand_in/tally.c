// The mapping also holds a lock, which tells `record` that a process is left.
#include "stand_in/tally.h"

#include "options/recording.h"
#include "options/tally.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static etf_tally_file unread, *tally = &unread;

// At load, so that workers that are forked before the first tracer have it.
__attribute__((constructor)) static void map_tally(void) {
  const int host_errno = errno;
  const char *path = getenv(ETF_COUNTER_VARIABLE);
  const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file >= 0) {
    flock(file, LOCK_SH);
    void *page = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    tally = page == MAP_FAILED ? tally : page;
    close(file);
  }
  errno = host_errno;
}

void etf_count_unsaved_tracer(void) {
  tally->unsaved_tracers++;
}

void etf_count_unsaved_run(void) {
  tally->unsaved_runs++;
}

void etf_count_drops(const etf_losses *losses, etf_losses *counted) {
  if (losses->dropped_runs > counted->dropped_runs)
    tally->dropped_runs += losses->dropped_runs - counted->dropped_runs;
  if (losses->dropped_events > counted->dropped_events)
    tally->dropped_events += losses->dropped_events - counted->dropped_events;
  *counted = *losses;
}
