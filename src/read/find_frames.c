// Reads etfast's framed lines out of a console capture.
#include "base/base64.h"
#include "format/frames.h"
#include "read/finders.h"

#include <stdlib.h>

typedef struct capture {
  etf_base64 decoded;
  uint32_t checksum;
  size_t begin_line; // 0 outside a trace.
} capture;

static bool parse_hex(etf_text text, uint32_t *value) {
  char digits[ETF_FRAME_HEX_DIGITS + 1] = "", *end;
  memcpy(digits, text.data, ETF_MIN(text.size_bytes, ETF_FRAME_HEX_DIGITS));
  *value = (uint32_t)strtoul(digits, &end, 16);
  return end == digits + ETF_FRAME_HEX_DIGITS;
}

static etf_status damaged(etf_error *error, size_t line, const char *cause) {
  return ETF_FAIL(error, ETF_ERROR_FORMAT,
                  "damaged capture at line %zu: %s; capture it again, at a lower baud rate or with "
                  "flow control",
                  line, cause);
}

// `frame` is what follows the prefix: kind, payload and checksum.
static etf_status read_frame(etf_trace *trace, capture *state, etf_text frame, size_t line,
                             etf_error *error) {
  const char *colon = frame.size_bytes > 2 && frame.data[1] == ':'
                          ? memchr(frame.data + 2, ':', frame.size_bytes - 2)
                          : NULL;
  uint32_t checksum, size_bytes;
  if (!colon || !parse_hex(etf_text_from(frame, (size_t)(colon - frame.data) + 1), &checksum))
    return damaged(error, line, "the line is incomplete");
  const etf_text payload = {frame.data + 2, (size_t)(colon - frame.data) - 2};
  if (frame.data[0] == ETF_FRAME_BEGIN) {
    if (state->begin_line)
      return damaged(error, line, "a trace begins before the last one has ended");
    state->begin_line = line;
    return ETF_OK;
  }
  if (!state->begin_line)
    return damaged(error, line, "the trace's first lines are missing");
  size_t before = state->decoded.bytes.count;
  if (!etf_base64_add(&state->decoded, frame.data[0] == ETF_FRAME_DATA ? payload : (etf_text){0}))
    return ETF_NO_MEMORY(error);
  state->checksum = etf_crc32(state->checksum, state->decoded.bytes.items + before,
                              state->decoded.bytes.count - before);
  if (checksum != state->checksum)
    return damaged(error, line,
                   "the checksum is wrong, so this line changed or one before it is missing");
  if (frame.data[0] == ETF_FRAME_DATA)
    return ETF_OK;
  if (frame.data[0] != ETF_FRAME_END || !parse_hex(payload, &size_bytes) ||
      size_bytes != (uint32_t)before)
    return damaged(error, line, "the closing line does not match the data");
  uint8_t *bytes = state->decoded.bytes.items;
  *state = (capture){0};
  etf_status status = etf_read_decoded(trace, bytes, before, error);
  return status == ETF_SKIPPED
             ? ETF_FAIL(error, ETF_ERROR_FORMAT,
                        "the capture that ends at line %zu is whole, but holds no dump or log",
                        line)
             : status;
}

// What follows the first mark of any version in the text; absent if there is none.
static etf_text after_mark(etf_text text) {
  const size_t mark_bytes = strlen(ETF_FRAME_MARK);
  for (const char *mark; (mark = memmem(text.data, text.size_bytes, ETF_FRAME_MARK, mark_bytes));) {
    const etf_text frame = etf_text_from(text, (size_t)(mark - text.data));
    text = etf_text_from(frame, mark_bytes);
    if (etf_text_starts_with(frame, ETF_FRAME_PREFIX) || etf_text_has_at(text, 1, ":B::"))
      return text;
  }
  return (etf_text){0};
}

etf_text etf_before_frames(etf_text text) {
  const etf_text frame = after_mark(text);
  if (frame.data)
    text.size_bytes = (size_t)(frame.data - text.data) - strlen(ETF_FRAME_MARK);
  return text;
}

etf_status etf_find_frames(etf_trace *trace, etf_lines *lines, etf_error *error) {
  const char *version = &ETF_FRAME_PREFIX[sizeof ETF_FRAME_MARK - 1];
  capture state = {0};
  etf_status status = ETF_SKIPPED;
  // It stops between two traces, where other encodings may stand.
  for (;
       lines->rest.size_bytes && (status == ETF_SKIPPED || (status == ETF_OK && state.begin_line));
       lines->number++) {
    etf_text frame = etf_take_line(&lines->rest);
    while (status <= ETF_SKIPPED && (frame = after_mark(frame)).data) {
      if (etf_text_starts_with(frame, version))
        status =
            read_frame(trace, &state, etf_text_from(frame, strlen(version)), lines->number, error);
      else
        status = ETF_FAIL(
            error, ETF_ERROR_FORMAT,
            "line %zu starts a framing version that this etfast does not read; use a later one",
            lines->number);
    }
  }
  free(state.decoded.bytes.items);
  if (status == ETF_OK && state.begin_line)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "cut short: the capture ends inside the trace that begins at line %zu; wait "
                    "for its " ETF_FRAME_PREFIX "E line",
                    state.begin_line);
  return status;
}
