// One finder for each form that a trace arrives in; forms.c has their table. A finder adds what it
// finds to the trace, and returns ETF_SKIPPED if the bytes hold nothing of its kind.
#ifndef ETF_READ_FINDERS_H
#define ETF_READ_FINDERS_H

#include "base/text.h"
#include "read/trace.h"

// A binary form's finder stops where another form was appended, and leaves that in `*rest`.
typedef etf_status etf_binary_finder(etf_trace *trace, etf_text *rest, etf_error *error);
etf_binary_finder etf_find_dumps, etf_find_logs;

// Adds a log that is known to be sound, with the totals of its blocks.
etf_status etf_trace_add_log(etf_trace *trace, etf_log_header *log, etf_error *error);

static inline bool etf_starts_as_dump(etf_text bytes) {
  return etf_text_has_at(bytes, 4, "ED00") || etf_text_has_at(bytes, 8, "ED00");
}

static inline bool etf_starts_as_log(etf_text bytes) {
  return bytes.size_bytes >= 8 && etf_load((const uint8_t *)bytes.data, 8) == ETF_LOG_MAGIC;
}

// Takes over decoded bytes, which free() releases, and looks for the binary forms in them.
typedef etf_status etf_decoded_reader(etf_trace *trace, uint8_t *data, size_t size_bytes,
                                      etf_error *error);

// Plain ASCII lines, of which an encoding's finder has yet to see `rest`.
typedef struct etf_lines {
  etf_text rest;
  size_t number; // Of the first of those, from 1.
} etf_lines;

// An encoding's finder takes lines off the front, and gives what it decodes to `read_decoded`.
typedef etf_status etf_text_finder(etf_trace *trace, etf_lines *lines,
                                   etf_decoded_reader *read_decoded, etf_error *error);

// The first reads up to the end of one framed trace, and the second all of the lines.
etf_text_finder etf_find_frames, etf_find_base64;

// What stands before the first frame.
etf_text etf_before_frames(etf_text text);

#endif
