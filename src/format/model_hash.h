// The model_hash of a context. It is stored, so it stays.
#ifndef ETF_FORMAT_MODEL_HASH_H
#define ETF_FORMAT_MODEL_HASH_H

#include "format/bytes.h"
#include "format/fnv.h"

#define ETF_MODEL_HASHED_BYTES ((size_t)4 << 20)

// Of the file's size and its first bytes.
static inline uint64_t etf_model_hash(const void *start, size_t file_bytes) {
  return etf_fnv(ETF_FNV_BASIS ^ file_bytes, start, ETF_MIN(file_bytes, ETF_MODEL_HASHED_BYTES));
}

#endif
