// The serial framing, for the framer and the reader. See docs/formats.md.
//
//   #ETF1:B::<crc>    #ETF1:D:<base64>:<crc>    #ETF1:E:<size>:<crc>
#ifndef ETF_FORMAT_FRAMES_H
#define ETF_FORMAT_FRAMES_H

#include <etfast/types.h>

#define ETF_FRAME_MARK "#ETF"
#define ETF_FRAME_PREFIX ETF_FRAME_MARK "1:" // The digit is the version.
#define ETF_BASE64_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

enum { ETF_FRAME_BEGIN = 'B', ETF_FRAME_DATA = 'D', ETF_FRAME_END = 'E', ETF_FRAME_HEX_DIGITS = 8 };

// zlib's CRC-32, bit by bit: a table would take 1 KiB of flash.
static inline uint32_t etf_crc32(uint32_t crc, const uint8_t *data, size_t size_bytes) {
  crc = ~crc;
  while (size_bytes--) {
    crc ^= *data++;
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (UINT32_C(0xedb88320) & (0 - (crc & 1)));
  }
  return ~crc;
}

#endif
