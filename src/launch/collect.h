// What `etfast record` does with its program's logs, once that has ended in whatever way.
#ifndef ETF_LAUNCH_COLLECT_H
#define ETF_LAUNCH_COLLECT_H

#include <etfast/types.h>

typedef struct etf_collection {
  const char *logs; // Their name.
  uint64_t recording;
  uint32_t unsaved_tracers; // That never got a log.
  bool has_live_process;    // It has loaded the stand-in, and outlives the command.
  bool lacks_runs;     // A result: there was nothing to write, or a tracer could not save its part.
  bool is_in_one_file; // A result: the output is a file, and not a stream or numbered dumps.
} etf_collection;

// Both say what went wrong, and are then false: the logs must stay.

// Writes them all as one dump, or as numbered ones.
bool etf_collect_output(etf_collection *collection, const char *output);

// Adds the runs that each tracer had not drained to its drain, and closes that.
bool etf_collect_drains(etf_collection *collection, const char *drain_path, uint64_t file_bytes);

// If there are any, adds an empty member that says so. `drain_path` may be null.
void etf_mark_unsaved_tracers(const etf_collection *collection, const char *drain_path);

#endif
