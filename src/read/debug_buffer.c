// Any bytes can be tensors, so a wrong file would give numbers rather than an error.
#include "read/finders.h"

#include "base/base64.h"
#include "format/bytes.h"
#include "read/file_kinds.h"

#include <stdlib.h>

enum { SAMPLE_BYTES = 4096 };

static bool is_text_byte(uint8_t byte) {
  return (byte >= ' ' && byte < 0x7f) || byte == '\n' || byte == '\r' || byte == '\t' ||
         byte == 0x1b;
}

typedef struct sample {
  size_t text, zeros, others, controls, line_ends;
} sample;

static sample sample_of(etf_text bytes) {
  sample counts = {0};
  for (size_t i = 0; i < ETF_MIN(bytes.size_bytes, SAMPLE_BYTES); i++) {
    const uint8_t byte = (uint8_t)bytes.data[i];
    counts.text += is_text_byte(byte);
    counts.zeros += !byte;
    counts.others += byte && !is_text_byte(byte);
    counts.controls += byte && byte < ' ' && !is_text_byte(byte);
    counts.line_ends += byte == '\n' || byte == '\r';
  }
  return counts;
}

// From the last `echo "BASE64" | base64 -d >debug_buffer.bin`, on however many lines.
static etf_text find_encoded(etf_text text) {
  etf_text found = {0};
  const char *quotes[2] = {NULL, NULL};
  while (text.size_bytes) {
    const etf_text line = etf_take_line(&text);
    for (size_t i = 0; i < line.size_bytes; i++)
      if (line.data[i] == '"') {
        quotes[0] = quotes[1];
        quotes[1] = line.data + i;
      }
    if (quotes[0] && etf_text_holds(line, "base64 -d") && etf_text_holds(line, "debug_buffer.bin"))
      found = (etf_text){quotes[0] + 1, (size_t)(quotes[1] - quotes[0] - 1)};
  }
  return found;
}

// ETF_SKIPPED if it is no capture with a buffer.
static etf_status take_from_capture(etf_input *buffer, etf_error *error) {
  char *plain = malloc(buffer->size_bytes);
  if (!plain)
    return ETF_NO_MEMORY(error);
  const etf_text encoded = find_encoded(etf_plain_text(etf_input_bytes(buffer), plain));
  etf_base64 decoder = {0};
  const bool ok = !encoded.data || etf_base64_add(&decoder, encoded);
  free(plain);
  if (!encoded.data)
    return ETF_SKIPPED;
  etf_input_close(buffer);
  *buffer = (etf_input){decoder.bytes.items, decoder.bytes.count};
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}

etf_status etf_debug_buffer_open(etf_input *buffer, const char *path, etf_error *error) {
  etf_status status = etf_input_open(buffer, path, error);
  if (status != ETF_OK)
    return status;
  if ((status = etf_refuse_other_kind(etf_input_bytes(buffer), ETF_FILE_UNKNOWN, error)) != ETF_OK)
    return status;
  const char *compressor = etf_compressor_of(etf_input_bytes(buffer));
  if (compressor)
    return ETF_FAIL(error, ETF_ERROR_FORMAT, "is compressed with %s; unpack it first", compressor);
  const sample counts = sample_of(etf_input_bytes(buffer));
  if (counts.text <= 10 * counts.others)
    return ETF_OK;
  status = take_from_capture(buffer, error);
  if (status != ETF_SKIPPED)
    return status;
  // Tensors may look like UTF-16 too, but not with lines in it.
  const bool is_wide_text =
      counts.line_ends > 1 && counts.zeros <= counts.text && counts.others <= 2;
  if (!counts.controls && ((counts.line_ends && !counts.zeros) || is_wide_text))
    return ETF_FAIL(
        error, ETF_ERROR_FORMAT,
        "is text, and has no line that writes debug_buffer.bin; pass the buffer's bytes");
  return ETF_OK;
}
