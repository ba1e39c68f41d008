// Base64 decoding, and lines of text.
#ifndef ETF_BASE_BASE64_H
#define ETF_BASE_BASE64_H

#include "base/array.h"
#include "base/text.h"

typedef struct etf_base64 {
  ETF_ARRAY(uint8_t) bytes;
  uint32_t bits, bit_count;
} etf_base64;

// The alphabet and '='.
bool etf_is_base64(char c);

// Decodes on from where it stopped, passing over other characters. False when memory runs out.
bool etf_base64_add(etf_base64 *decoder, etf_text text);

// Takes the first line off `text`, whose lines end with '\n' alone.
etf_text etf_take_line(etf_text *text);

#endif
