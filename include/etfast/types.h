// The version, status codes and loss counts that every other header shares.
#ifndef ETFAST_TYPES_H
#define ETFAST_TYPES_H

#include <etfast/detail/platform.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ETF_VERSION "0.3.0"

ETF_BEGIN_DECLS

// The library never aborts, prints or exits: every failure is one of these.
typedef enum etf_status {
  ETF_OK = 0,
  ETF_SKIPPED = 1,           // Not a failure: a filter, sampling or "off" left the event out.
  ETF_ERROR_ARGUMENT = 2,    // A null, out-of-range or contradictory argument.
  ETF_ERROR_FULL = 3,        // The log, its name pool or a buffer has no room.
  ETF_ERROR_MEMORY = 4,      // The system refused memory.
  ETF_ERROR_NO_RUN = 5,      // An event came before any run or block was opened.
  ETF_ERROR_STALE = 6,       // A span is uninitialised, of another kind or from before a reset.
  ETF_ERROR_NO_SINK = 7,     // A tensor was logged with no sink for its bytes.
  ETF_ERROR_UNSUPPORTED = 8, // ETDump cannot hold this value.
  ETF_ERROR_IO = 9,          // A read or write failed. For files, errno holds the cause.
  ETF_ERROR_TOO_LARGE = 10,  // A stated limit was passed, such as 2 GiB for a dump.
  ETF_ERROR_EXISTS = 11,     // A log or drained dump of that name is already there.
  ETF_ERROR_FORMAT = 12      // The input is not a whole, valid trace.
} etf_status;

// A static sentence that explains `status`.
ETF_API const char *etf_status_message(etf_status status);

// What a recording does not hold. A dump's footer carries these counts.
typedef struct etf_losses {
  uint64_t dropped_runs;   // Runs that did not fit, and were dropped whole.
  uint64_t dropped_events; // Their events, and events outside any run.
  uint64_t evicted_runs;   // Older runs that made way, under etf_set_keep_last.
  uint64_t evicted_events; // Their events.
  uint64_t fast_runs;      // Runs let go under etf_set_keep_slower_than.
  uint64_t lost_values;    // Values that were unsupported, or that the sink refused.
  uint64_t lost_names;     // Uses of ETF_LOST_NAME in place of a name that did not fit.
  uint64_t bad_calls;      // Stale spans, null names and contradictory delegate ids.
} etf_losses;

// Reads the caller's clock. It may be called from any function that records.
typedef uint64_t (*etf_clock)(void);

// Where a dump goes, a piece at a time. `write` takes all the bytes or returns an error.
typedef struct etf_stream {
  etf_status (*write)(void *context, const void *data, size_t size_bytes);
  void *context;
} etf_stream;

// Decides on a delegate's intermediate value, which has either a name or an id: ETF_OK logs it,
// ETF_SKIPPED leaves it out, and any error is passed to the delegate.
typedef etf_status (*etf_delegate_filter)(void *context, const char *name, int32_t id);

#define ETF_NO_CHAIN (-1) // The chain of an event that belongs to no instruction.
#define ETF_NO_ID (-1)    // The integer id of a delegate event that has a name.
#define ETF_LOST_NAME "(lost)"

ETF_END_DECLS

#endif
