// What each status means, in words.
#include <etfast/types.h>

const char *etf_status_message(etf_status status) {
  switch (status) {
  case ETF_OK:
    return "no error";
  case ETF_SKIPPED:
    return "left out by a filter, by sampling or because recording is off";
  case ETF_ERROR_ARGUMENT:
    return "an argument is null, out of range or contradicts another";
  case ETF_ERROR_FULL:
    return "the buffer is too small or full";
  case ETF_ERROR_MEMORY:
    return "the system refused memory";
  case ETF_ERROR_NO_RUN:
    return "an event came before any run was begun";
  case ETF_ERROR_STALE:
    return "a span is uninitialised, of another kind or from before a reset";
  case ETF_ERROR_NO_SINK:
    return "a tensor was logged, but no sink or debug buffer is set";
  case ETF_ERROR_UNSUPPORTED:
    return "ETDump cannot hold this type of value";
  case ETF_ERROR_IO:
    return "a read or write failed";
  case ETF_ERROR_TOO_LARGE:
    return "a size limit was passed (a dump holds at most 2 GiB)";
  case ETF_ERROR_EXISTS:
    return "the file exists, and is not overwritten; move or delete it";
  case ETF_ERROR_FORMAT:
    return "the input is not a whole, valid trace";
  }
  return "unknown status";
}
