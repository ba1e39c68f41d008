// Comparing text, and decoding UTF-8 strictly: no overlong forms and no surrogates.
#include "base/text.h"

int etf_text_compare(etf_text a, etf_text b) {
  size_t shared = a.size_bytes < b.size_bytes ? a.size_bytes : b.size_bytes;
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size_bytes > b.size_bytes) - (a.size_bytes < b.size_bytes);
}

uint32_t etf_text_take_character(etf_text *text) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const uint8_t *bytes = (const uint8_t *)text->data;
  uint32_t character = bytes[0];
  size_t length = 1U + (character >= 0xc0) + (character >= 0xe0) + (character >= 0xf0);
  bool valid =
      character < 0x80 || (character >= 0xc0 && character < 0xf8 && length <= text->size_bytes);
  if (length > 1)
    character &= 0x7fU >> length;
  for (size_t i = 1; valid && i < length; i++) {
    valid = (bytes[i] & 0xc0) == 0x80;
    character = character << 6 | (bytes[i] & 0x3fU);
  }
  valid = valid && character >= smallest[length] && character <= 0x10ffff &&
          (character & ~0x7ffU) != 0xd800;
  *text = etf_text_from(*text, valid ? length : 1);
  return valid ? character : ETF_NOT_UTF8;
}

bool etf_text_is_utf8(etf_text text) {
  while (text.size_bytes)
    if (etf_text_take_character(&text) == ETF_NOT_UTF8)
      return false;
  return true;
}

bool etf_text_holds(etf_text text, const char *word) {
  return text.size_bytes && memmem(text.data, text.size_bytes, word, strlen(word));
}
