// A hash of text: by words on a host, and in the least code on a board. It is never stored.
#ifndef ETF_RECORD_HASH_H
#define ETF_RECORD_HASH_H

#include "format/bytes.h"

#if ETF_FAVOUR_SPEED
static inline uint32_t etf_hash(const char *text, size_t length, uint64_t seed) {
  const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t hash = length ^ seed, word = 0;
  if (length >= sizeof word) {
    for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
      etf_copy(&word, text + i, sizeof word);
      hash = (hash ^ word) * multiplier;
      hash ^= hash >> 32;
    }
    etf_copy(&word, text + length - sizeof word, sizeof word);
  } else {
    for (size_t i = 0; i < length; i++)
      word = word << 8 | (uint8_t)text[i];
  }
  hash = (hash ^ word) * multiplier;
  return (uint32_t)((hash ^ hash >> 32) * multiplier >> 32);
}
#else
static inline uint32_t etf_hash(const char *text, size_t length, uint64_t seed) {
  uint32_t hash = (uint32_t)seed;
  while (length--)
    hash = hash * 33 + (uint8_t)*text++;
  return hash;
}
#endif

#endif
