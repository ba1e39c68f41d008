// The two hashes that tie a recording to a .pte file. They are stored, so they stay.
#ifndef ETF_FORMAT_MODEL_HASH_H
#define ETF_FORMAT_MODEL_HASH_H

#include "format/bytes.h"
#include "format/fnv.h"

#define ETF_MODEL_HASHED_BYTES ((size_t)4 << 20)
#define ETF_PROGRAM_HASHED_BYTES ((size_t)1 << 20)

// A context's model_hash: of the file's size and its first bytes.
static inline uint64_t etf_model_hash(const void *start, size_t file_bytes) {
  return etf_fnv(ETF_FNV_BASIS ^ file_bytes, start, ETF_MIN(file_bytes, ETF_MODEL_HASHED_BYTES));
}

// A file with an extended header has segments, such as weights, behind its FlatBuffer.
enum {
  ETF_PTE_EXTENDED_HEADER_AT = 8,
  ETF_PTE_PROGRAM_SIZE_AT = 16,
  ETF_PTE_SEGMENTS_BASE_AT = 24,
  ETF_PTE_HEADER_BYTES = 32
};

static inline bool etf_has_extended_header(const uint8_t header[ETF_PTE_HEADER_BYTES]) {
  return header[ETF_PTE_EXTENDED_HEADER_AT] == 'e' && header[ETF_PTE_EXTENDED_HEADER_AT + 1] == 'h';
}

// A run's model id, which is never 0. It covers only the FlatBuffer, since the runtime keeps no
// more than that in memory, and it goes by words, since a program may load its model for each
// request.
static inline uint64_t etf_model_id(const void *flatbuffer, size_t size_bytes) {
  uint64_t hash = ETF_FNV_BASIS ^ size_bytes, word = 0;
  for (size_t at = 0; at + sizeof word <= ETF_MIN(size_bytes, ETF_PROGRAM_HASHED_BYTES);
       at += sizeof word) {
    etf_copy(&word, (const uint8_t *)flatbuffer + at, sizeof word);
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 32;
  }
  return hash | 1;
}

#endif
