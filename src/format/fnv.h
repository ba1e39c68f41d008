// FNV-1a. It guards against accidents, not against an adversary. It is stored, so it stays.
#ifndef ETF_FORMAT_FNV_H
#define ETF_FORMAT_FNV_H

#include <stddef.h>
#include <stdint.h>

#define ETF_FNV_BASIS UINT64_C(0xcbf29ce484222325)

static inline uint64_t etf_fnv(uint64_t hash, const void *data, size_t size_bytes) {
  for (size_t i = 0; i < size_bytes; i++)
    hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
  return hash;
}

#endif
