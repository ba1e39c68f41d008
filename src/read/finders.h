// One finder for each form that a trace arrives in. A finder adds what it
// finds to the trace, and returns ETF_SKIPPED if the bytes hold nothing of its kind.
#ifndef ETF_READ_FINDERS_H
#define ETF_READ_FINDERS_H

#include "base/error.h"
#include "base/input.h"
#include "base/text.h"
#include "format/log.h"
#include "read/trace.h"

#include <etfast/reader.h>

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

// The bytes must outlive the trace. The message does not name the file.
etf_status etf_read_any_form(etf_trace *trace, etf_text bytes, etf_error *error);

// The program that compressed the bytes, or null.
const char *etf_compressor_of(etf_text bytes);

// `to` must have room for as many bytes as `saved` has.
etf_text etf_plain_text(etf_text saved, char *to);

// `header` is that of the log at `data`, and is sound. In the copy a ring is unrolled, and the
// blocks are counted afresh. free() releases it, whatever this returns.
etf_status etf_log_copy(const uint8_t *data, etf_log_header header, etf_log_header **copy,
                        etf_error *error);

// Close the input whatever this returns. The message does not name the file.
etf_status etf_debug_buffer_open(etf_input *buffer, const char *path, etf_error *error);

#endif
