// Gives each distinct run of bytes a number, from 0 up, and keeps a terminated copy of it.
#ifndef ETF_BASE_DICTIONARY_H
#define ETF_BASE_DICTIONARY_H

#include "base/array.h"
#include "base/text.h"

#define ETF_NONE UINT32_MAX

// A zeroed one is empty.
typedef struct etf_dictionary {
  ETF_ARRAY(etf_text) keys;
  ETF_ARRAY(char *) chunks;
  size_t chunk_used, chunk_bytes;
  uint64_t *slots; // The hash's upper half, and the number plus 1.
  size_t slot_count;
} etf_dictionary;

// The key's number, or ETF_NONE when memory runs out.
uint32_t etf_dictionary_add(etf_dictionary *dictionary, etf_text key);

// The key's number, or ETF_NONE.
uint32_t etf_dictionary_find(const etf_dictionary *dictionary, etf_text key);

// The dictionary's copy of `key`; absent when memory runs out.
etf_text etf_dictionary_keep(etf_dictionary *dictionary, etf_text key);

void etf_dictionary_free(etf_dictionary *dictionary);

// A struct without padding, as a key.
#define ETF_KEY(value) ((etf_text){(const char *)&(value), sizeof(value)})

#endif
