// Base64 lines, each with the checksum of all bytes so far: the first wrong one shows where a
// capture lost or changed something.
#include <etfast/writer.h>

#include "format/bytes.h"
#include "format/frames.h"

_Static_assert(sizeof ETF_FRAME_PREFIX + 1 + ETF_FRAME_PAYLOAD_BYTES / 3 * 4 +
                       ETF_FRAME_HEX_DIGITS + 2 <=
                   ETF_FRAME_LINE_BYTES,
               "a line fits");

static char *put_hex(char *to, uint32_t value) {
  for (int shift = 28; shift >= 0; shift -= 4)
    *to++ = "0123456789abcdef"[value >> shift & 15];
  return to;
}

static char *put_base64(char *to, const uint8_t *data, uint32_t size_bytes) {
  for (uint32_t i = 0; i < size_bytes; i += 3) {
    uint32_t group = 0;
    for (uint32_t k = 0; k < 3; k++)
      group = group << 8 | (i + k < size_bytes ? data[i + k] : 0);
    for (uint32_t k = 0; k < 4; k++)
      *to++ = (char)(i + k <= size_bytes ? ETF_BASE64_ALPHABET[group >> (18 - 6 * k) & 63] : '=');
  }
  return to;
}

static void send_line(etf_framer *framer, char kind) {
  etf_copy(framer->line, ETF_FRAME_PREFIX, sizeof ETF_FRAME_PREFIX - 1);
  char *to = framer->line + sizeof ETF_FRAME_PREFIX - 1;
  *to++ = kind;
  *to++ = ':';
  framer->checksum = etf_crc32(framer->checksum, framer->pending, framer->pending_bytes);
  framer->total_bytes += framer->pending_bytes;
  to = kind == ETF_FRAME_END ? put_hex(to, framer->total_bytes)
                             : put_base64(to, framer->pending, framer->pending_bytes);
  framer->pending_bytes = 0;
  *to++ = ':';
  to = put_hex(to, framer->checksum);
  *to++ = '\n';
  if (framer->status == ETF_OK)
    framer->status =
        framer->console.write(framer->console.context, framer->line, (size_t)(to - framer->line));
}

static etf_status write_framed(void *context, const void *data, size_t size_bytes) {
  etf_framer *framer = context;
  for (size_t i = 0; i < size_bytes; i++) {
    framer->pending[framer->pending_bytes++] = ((const uint8_t *)data)[i];
    if (framer->pending_bytes == ETF_FRAME_PAYLOAD_BYTES)
      send_line(framer, ETF_FRAME_DATA);
  }
  return framer->status;
}

const etf_stream *etf_framer_begin(etf_framer *framer, etf_stream console) {
  etf_zero(framer, sizeof *framer);
  framer->stream.write = write_framed;
  framer->stream.context = framer;
  framer->console.write = console.write;
  framer->console.context = console.context;
  framer->status = console.write ? ETF_OK : ETF_ERROR_ARGUMENT;
  send_line(framer, ETF_FRAME_BEGIN);
  return &framer->stream;
}

etf_status etf_framer_end(etf_framer *framer) {
  if (framer->pending_bytes)
    send_line(framer, ETF_FRAME_DATA);
  send_line(framer, ETF_FRAME_END);
  return framer->status;
}
