// Dropping zeros and bytes above ASCII reads UTF-8, -16 and -32 in either byte order, with or
// without a byte-order mark. Terminal colours go too.
#include "read/finders.h"

etf_text etf_plain_text(etf_text saved, char *to) {
  enum { PLAIN, AFTER_ESCAPE, IN_SEQUENCE } state = PLAIN;
  size_t length = 0;
  uint8_t last = 0;
  for (size_t i = 0; i < saved.size_bytes; i++) {
    uint8_t c = (uint8_t)saved.data[i];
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
  return (etf_text){to, length};
}
