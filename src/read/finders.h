// One finder for each form that a trace arrives in. A finder adds what it
// finds to the trace, and returns ETF_SKIPPED if the bytes hold nothing of its kind.
#ifndef ETF_READ_FINDERS_H
#define ETF_READ_FINDERS_H

#include "base/text.h"
#include "read/trace.h"

// Dumps and logs; and dumps up to a log that was appended, which stays in `*rest`.
etf_status etf_find_binary(etf_trace *trace, etf_text rest, etf_error *error);
etf_status etf_find_dumps(etf_trace *trace, etf_text *rest, etf_error *error);
// Adds a log that is known to be sound, with the totals of its blocks.
etf_status etf_trace_add_log(etf_trace *trace, etf_log_header *log, etf_error *error);

static inline bool etf_starts_as_dump(etf_text bytes) {
  return etf_text_has_at(bytes, 4, "ED00") || etf_text_has_at(bytes, 8, "ED00");
}

static inline bool etf_starts_as_log(etf_text bytes) {
  return bytes.size_bytes >= 8 && etf_load((const uint8_t *)bytes.data, 8) == ETF_LOG_MAGIC;
}

// Takes over decoded bytes, which free() releases, and looks for the binary forms in them.
etf_status etf_read_decoded(etf_trace *trace, uint8_t *data, size_t size_bytes, etf_error *error);

// Plain ASCII lines, of which an encoding's finder has yet to see `rest`.
typedef struct etf_lines {
  etf_text rest;
  size_t number; // Of the first of those, from 1.
} etf_lines;

// It takes lines off the front, up to the end of one framed trace.
etf_status etf_find_frames(etf_trace *trace, etf_lines *lines, etf_error *error);
etf_status etf_find_base64(etf_trace *trace, etf_text text, etf_error *error);
// What stands before the first frame.
etf_text etf_before_frames(etf_text text);

#endif
