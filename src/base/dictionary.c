// Open addressing, at most half full. Keys are copied into chunks that never move.
#include "base/dictionary.h"

#include "format/bytes.h"
#include "record/hash.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 16384, FIRST_SLOT_COUNT = 64 };

// Seeded by where the program was loaded, so that no file can be made to collide in advance.
static uint32_t hash_of(etf_text key) {
  return etf_hash(key.data, key.size_bytes,
                  (uintptr_t)etf_dictionary_add * UINT64_C(0x9e3779b97f4a7c15));
}

static uint64_t *find_slot(const etf_dictionary *dictionary, etf_text key, uint32_t hash) {
  for (size_t i = hash;; i++) {
    uint64_t *slot = &dictionary->slots[i & (dictionary->slot_count - 1)];
    if (!*slot ||
        (*slot >> 32 == hash && etf_text_same(dictionary->keys.items[(uint32_t)*slot - 1], key)))
      return slot;
  }
}

static bool grow_slots(etf_dictionary *dictionary) {
  size_t count = ETF_MAX(2 * dictionary->slot_count, FIRST_SLOT_COUNT);
  uint64_t *slots = calloc(count, sizeof *slots);
  if (!slots)
    return false;
  for (size_t i = 0; i < dictionary->slot_count; i++) {
    size_t at = (size_t)(dictionary->slots[i] >> 32);
    while (dictionary->slots[i] && slots[at & (count - 1)])
      at++;
    slots[at & (count - 1)] |= dictionary->slots[i];
  }
  free(dictionary->slots);
  dictionary->slots = slots;
  dictionary->slot_count = count;
  return true;
}

static const char *copy_key(etf_dictionary *dictionary, etf_text key) {
  if (key.size_bytes >= dictionary->chunk_bytes - dictionary->chunk_used) {
    size_t size_bytes = ETF_MAX(key.size_bytes + 1, CHUNK_BYTES);
    char *chunk = malloc(size_bytes);
    if (!chunk || !ETF_APPEND(dictionary->chunks, chunk)) {
      free(chunk);
      return NULL;
    }
    dictionary->chunk_bytes = size_bytes;
    dictionary->chunk_used = 0;
  }
  char *copy = dictionary->chunks.items[dictionary->chunks.count - 1] + dictionary->chunk_used;
  if (key.size_bytes)
    memcpy(copy, key.data, key.size_bytes);
  copy[key.size_bytes] = '\0';
  dictionary->chunk_used += key.size_bytes + 1;
  return copy;
}

uint32_t etf_dictionary_add(etf_dictionary *dictionary, etf_text key) {
  if (2 * dictionary->keys.count >= dictionary->slot_count && !grow_slots(dictionary))
    return ETF_NONE;
  uint32_t hash = hash_of(key);
  uint64_t *slot = find_slot(dictionary, key, hash);
  if (!*slot) {
    const etf_text copy = {copy_key(dictionary, key), key.size_bytes};
    if (!copy.data || dictionary->keys.count == ETF_NONE - 1 || !ETF_APPEND(dictionary->keys, copy))
      return ETF_NONE;
    *slot = (uint64_t)hash << 32 | dictionary->keys.count;
  }
  return (uint32_t)*slot - 1;
}

uint32_t etf_dictionary_find(const etf_dictionary *dictionary, etf_text key) {
  return dictionary->slot_count ? (uint32_t)*find_slot(dictionary, key, hash_of(key)) - 1
                                : ETF_NONE;
}

etf_text etf_dictionary_keep(etf_dictionary *dictionary, etf_text key) {
  uint32_t number = etf_dictionary_add(dictionary, key);
  return number == ETF_NONE ? (etf_text){0} : dictionary->keys.items[number];
}

void etf_dictionary_free(etf_dictionary *dictionary) {
  for (size_t i = 0; i < dictionary->chunks.count; i++)
    free(dictionary->chunks.items[i]);
  free((void *)dictionary->chunks.items);
  free(dictionary->keys.items);
  free(dictionary->slots);
  *dictionary = (etf_dictionary){0};
}
