// Base64, a piece at a time.
#include "base/base64.h"

static int digit_of(char c) {
  if (c >= 'A' && c <= 'Z')
    return c - 'A';
  if (c >= 'a' && c <= 'z')
    return c - 'a' + 26;
  if (c >= '0' && c <= '9')
    return c - '0' + 52;
  if (c == '+')
    return 62;
  return c == '/' ? 63 : -1;
}

bool etf_is_base64(char c) {
  return c == '=' || digit_of(c) >= 0;
}

bool etf_base64_add(etf_base64 *decoder, etf_text text) {
  if (!ETF_RESERVE(decoder->bytes, decoder->bytes.count + text.size_bytes / 4 * 3 + 3))
    return false;
  for (size_t i = 0; i < text.size_bytes; i++) {
    int digit = digit_of(text.data[i]);
    if (text.data[i] == '=')
      decoder->bit_count = 0;
    if (digit < 0)
      continue;
    decoder->bits = decoder->bits << 6 | (uint32_t)digit;
    decoder->bit_count += 6;
    if (decoder->bit_count >= 8) {
      decoder->bit_count -= 8;
      decoder->bytes.items[decoder->bytes.count++] = (uint8_t)(decoder->bits >> decoder->bit_count);
    }
  }
  return true;
}

etf_text etf_take_line(etf_text *text) {
  const char *end = memchr(text->data, '\n', text->size_bytes);
  etf_text line = {text->data, end ? (size_t)(end - text->data) : text->size_bytes};
  *text = etf_text_from(*text, line.size_bytes + (end != NULL));
  return line;
}
