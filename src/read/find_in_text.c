// Brings text to plain ASCII lines, whatever saved it, and looks for an encoded trace in it.
#include "read/trace.h"

#include <stdlib.h>

#define MAX_TEXT_BYTES (UINT64_C(8) << 30)

// Dropping zeros and bytes above ASCII reads UTF-8, -16 and -32 in either byte order, with or
// without a byte-order mark. Terminal colours go too.
static size_t normalise(const uint8_t *data, size_t size_bytes, char *to) {
  enum { PLAIN, AFTER_ESCAPE, IN_SEQUENCE } state = PLAIN;
  size_t length = 0;
  uint8_t last = 0;
  for (size_t i = 0; i < size_bytes; i++) {
    uint8_t c = data[i];
    if (!c || c >= 0x7f || c == 0x1a)
      continue;
    if (c == '\r' || c == '\n') {
      state = PLAIN;
      if (last != '\r')
        to[length++] = '\n';
    } else if (c == 0x1b) {
      state = AFTER_ESCAPE;
    } else if (state == AFTER_ESCAPE) {
      state = c == '[' ? IN_SEQUENCE : PLAIN;
    } else if (state == IN_SEQUENCE) {
      state = c >= '@' ? PLAIN : IN_SEQUENCE;
    } else {
      to[length++] = (char)c;
    }
    last = c;
  }
  return length;
}

etf_status etf_find_in_text(etf_trace *trace, const uint8_t *data, size_t size_bytes,
                            etf_error *error) {
  const uint64_t text_bytes = size_bytes;
  if (text_bytes > MAX_TEXT_BYTES)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                    "holds no binary dump, and is over the 8 GiB limit for text");
  char *plain = malloc(size_bytes);
  if (!plain)
    return ETF_NO_MEMORY(error);
  const etf_text text = {plain, normalise(data, size_bytes, plain)};
  trace->form = "text";
  etf_status status = etf_find_frames(trace, text, error);
  if (status == ETF_SKIPPED)
    status = etf_find_base64(trace, text, error);
  free(plain);
  return status;
}
