// What an operating system adds: growing memory, the raw counter, files and threads.
#ifndef ETFAST_HOST_H
#define ETFAST_HOST_H

#include <etfast/recorder.h>
#include <etfast/sink.h>

ETF_BEGIN_DECLS

typedef enum etf_clock_mode {
  // Spans read the CPU's counter, if it is invariant and the clock is seen to be the system's
  // monotonic one plus an offset. Dumps are in the clock's ticks either way.
  ETF_CLOCK_AUTO = 0,
  // Spans call the clock, nothing else does, and its values are written exactly.
  ETF_CLOCK_EXACT = 1
} etf_clock_mode;

// After fork(), a recorder with a log file or a drain belongs to the parent. In the child it starts
// over, empty and in memory, with its settings and registered names; close it as usual. Any other
// recorder is copied, as all memory is. A child of _Fork() or a raw clone() must not use the first.

// A zeroed config gives growing memory and the fastest safe clock, in nanoseconds.
typedef struct etf_host_config {
  // As in etf_config, but `memory` and `clock` may be null. Without `memory`, `size_bytes` is the
  // limit: by default 1 GiB, of which it takes only what it needs; 64 MiB with a log or a drain.
  etf_config recorder;
  etf_clock_mode clock_mode;

  // Keeps the log in this file, preallocated and mapped, so that it survives the process.
  // An existing file is an error, and so is a disk without room for all of it.
  // Truncating it while it is open kills the process.
  const char *log_path;

  // Between runs, moves finished runs to numbered dumps: "run.etdp" gives run.000.etdp,
  // run.001.etdp and so on. Each is a valid dump at all times. An existing first file is an error.
  // They are marked as whole when the recorder is closed.
  const char *drain_path;
  uint64_t drain_file_bytes; // Start the next file before this size. 0: just under 2 GiB.
} etf_host_config;

// Sets up a recorder; `config` may be null. With the caller's memory it allocates nothing.
// After a failure the recorder is safe to use and to close, and records nothing.
ETF_API etf_status etf_recorder_open(etf_recorder *recorder, const etf_host_config *config);

// Drains what is left, if draining, and releases everything. A log file stays on disk.
ETF_API etf_status etf_recorder_close(etf_recorder *recorder);

// Obtains and touches room for `size_bytes` more of log (16 a span) now. Otherwise memory grows
// as blocks begin, ahead of need, and inside a run only if that is far larger than any before it.
ETF_API etf_status etf_recorder_reserve(etf_recorder *recorder, size_t size_bytes);

// Changes the clock from the next block on. Null is the system's monotonic clock.
// A dump with blocks at two rates reports its rate as unknown.
ETF_API void etf_set_clock(etf_recorder *recorder, etf_clock clock, uint64_t tick_hz,
                           etf_clock_mode mode);

// From the next block on, waits for a span's loads before its last reading of the clock. Without
// that, the end of a kernel that waits on memory is read early, and the rest falls to what follows.
// It about doubles a span's cost. Only x86-64 and AArch64 have it; elsewhere it does nothing.
ETF_API void etf_set_ordered_clock(etf_recorder *recorder, bool is_ordered);

// Whether the open block is timed with the raw counter.
ETF_API bool etf_uses_counter(const etf_recorder *recorder);

// Writes the dump to memory that free() releases. On an error `*dump` is null.
ETF_API etf_status etf_write_alloc(etf_recorder *recorder, void **dump, size_t *size_bytes);

// Writes the dump to a file, which appears whole or not at all.
ETF_API etf_status etf_write_file(etf_recorder *recorder, const char *path);

// Writes several recorders, none of which may be recording meanwhile, as one dump with their thread
// names. They must be on one clock. Their sinks' contents go to `tensors` one after another, and
// offsets are moved to match. `tensors` may be null if at most one sink holds tensors.
ETF_API etf_status etf_write_merged(etf_recorder *const *recorders, size_t count,
                                    const etf_stream *dump, const etf_stream *tensors);

// A stream onto an open FILE *, which the caller flushes and closes.
ETF_API etf_stream etf_stdio_stream(void *file);

// Stores tensors in a file, back to back, through a 64 KiB buffer.
typedef struct etf_file_sink {
  etf_sink sink;
  uint64_t used_bytes, stored_bytes;
  uint8_t *buffer;
  int descriptor;
} etf_file_sink;

// Creates or empties the file. Close the sink whatever this returns.
ETF_API etf_status etf_file_sink_open(etf_file_sink *sink, const char *path);

// Flushes and closes. The struct stays a valid sink, which refuses further tensors.
ETF_API etf_status etf_file_sink_close(etf_file_sink *sink);

// For the adapter: whether two addresses lie in one loaded program or library.
ETF_API bool etf_detail_same_module(uintptr_t first, uintptr_t second);

ETF_END_DECLS

#endif
