// The mapping also holds a lock, which tells `record` that a process is left.
#include "stand_in/messages.h"

#include "options/recording.h"
#include "options/tally.h"
#include "os/disk_share.h"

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
  char path[PATH_MAX];
  const int file = etf_shared_path(ETF_TALLY_NAME, path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file >= 0) {
    flock(file, LOCK_SH);
    void *page = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    tally = page == MAP_FAILED ? tally : page;
    close(file);
  }
  // The logs of `record -o` become a dump, which takes up to three times their room.
  const bool is_converted = getenv(ETF_SPOOL_VARIABLE) && !getenv("ETFAST_DRAIN");
  etf_disk_share_limit(&tally->disk_bytes, is_converted ? 3 : 1);
  errno = host_errno;
}

void etf_count_unsaved_tracer(void) {
  tally->unsaved_tracers++;
}

void etf_count_unsaved_runs(uint64_t count) {
  tally->unsaved_runs += count;
}

void etf_count_drops(const etf_losses *losses, etf_losses *counted, bool has_failed_file) {
  _Atomic uint64_t *runs = has_failed_file ? &tally->unsaved_runs : &tally->dropped_runs;
  if (losses->dropped_runs > counted->dropped_runs)
    *runs += losses->dropped_runs - counted->dropped_runs;
  else if (losses->dropped_events > counted->dropped_events)
    tally->dropped_events += losses->dropped_events - counted->dropped_events;
  *counted = *losses;
}
