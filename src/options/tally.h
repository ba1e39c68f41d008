// What all processes of one `etfast record` count together, in a file that each of them maps.
#ifndef ETF_OPTIONS_TALLY_H
#define ETF_OPTIONS_TALLY_H

#include <stdint.h>

typedef struct etf_tally_file {
  _Atomic uint64_t unsaved_tracers; // They got no file.
  _Atomic uint64_t unsaved_runs;    // Of those, and of tracers whose file could not grow.
  _Atomic uint64_t dropped_runs;    // They did not fit in a log.
  _Atomic uint64_t dropped_events;  // The same, outside any run.
  _Atomic uint64_t disk_bytes;      // What the logs and drains take.
} etf_tally_file;

#endif
