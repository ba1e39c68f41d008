// Names hang in a binary tree that branches on their hash's bits. It needs no table to outgrow,
// and stays about log2(n) deep.
#include "record/names.h"

#include "record/hash.h"
#include "record/log.h"

static bool holds(const etf_name_entry *entry, const char *text, size_t length) {
#if ETF_FAVOUR_SPEED
  return entry->length == length && __builtin_memcmp(entry->text, text, length) == 0;
#else
  // Only a reader has text without a terminator, and it favours speed.
  (void)length;
  return etf_text_equal(entry->text, text);
#endif
}

static bool make_room_for_name(etf_recorder *recorder, uint32_t size_bytes) {
  etf_log_settle(recorder);
  const etf_log_header *log = recorder->log;
  uint32_t records_top = ETF_MAX(log->cursor, recorder->names_floor);
  uint32_t names_bytes = log->names_bytes + size_bytes;
  if (names_bytes > log->size_bytes - records_top)
    return false;
#if ETF_HAS_OS
  return names_bytes <= ETF_MAX_NAMES_BYTES;
#else
  return true;
#endif
}

static uint32_t add_name(etf_recorder *recorder, const char *text, size_t length) {
  etf_log_header *log = recorder->log;
  uint32_t size_bytes = (uint32_t)ETF_NAME_ENTRY_BYTES(length);
  if (length > ETF_MAX_NAME_BYTES || !make_room_for_name(recorder, size_bytes))
    return 0;
  uint32_t id = log->names_bytes + size_bytes - ETF_NAME_LINKS_BYTES;
  etf_name_entry *entry = etf_name_at(log, id);
  // The text first: after a trim it may come from just below.
  etf_copy(entry->text, text, length);
  etf_zero(entry->text + length, size_bytes - sizeof *entry - length);
  entry->links[0] = entry->links[1] = 0;
  entry->length = (uint32_t)length;
  ETF_PUBLISH();
  log->names_bytes += size_bytes;
  etf_log_refresh(recorder);
  return id;
}

// 0 if it is new and does not fit.
ETF_INLINE uint32_t find_or_add(etf_recorder *recorder, const char *text, size_t length) {
  uint32_t hash = etf_hash(text, length, 0);
  uint32_t *link = &recorder->name_roots[hash % ETF_DETAIL_NAME_ROOTS];
  for (hash /= ETF_DETAIL_NAME_ROOTS; *link; hash >>= 1) {
    etf_name_entry *entry = etf_name_at(recorder->log, *link);
    if (holds(entry, text, length))
      return *link;
    link = &entry->links[hash & 1];
  }
  return *link = add_name(recorder, text, length);
}

ETF_INLINE uint32_t intern(etf_recorder *recorder, const char *text, size_t length) {
  uint32_t id = find_or_add(recorder, text, length);
#if ETF_HAS_OS
  // The search starts over, since the log may have moved.
  while (!id && length <= ETF_MAX_NAME_BYTES && recorder->hooks &&
         recorder->hooks->grow_for_name(recorder, (uint32_t)ETF_NAME_ENTRY_BYTES(length)))
    id = find_or_add(recorder, text, length);
#endif
  if (id)
    return id;
  etf_log_lose(recorder, ETF_LOSS(lost_names), ETF_ERROR_FULL);
  return ETF_LOST_NAME_ID;
}

#if ETF_HAS_OS
uint32_t etf_names_intern_bytes(etf_recorder *recorder, const char *text, size_t length) {
  return intern(recorder, text, length);
}
#endif

uint32_t etf_names_intern(etf_recorder *recorder, const char *text) {
  if (text)
    return intern(recorder, text, etf_text_length(text));
  etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_ARGUMENT);
  return ETF_LOST_NAME_ID;
}

static bool is_constant(etf_recorder *recorder, uintptr_t address) {
  if (address >= recorder->constant_begin && address < recorder->constant_end)
    return true;
#if ETF_HAS_OS
  return recorder->hooks && recorder->hooks->is_constant(recorder, address);
#else
  return false;
#endif
}

static uintptr_t cache_key(etf_recorder *recorder, const char *text, uint32_t id) {
  if (!is_constant(recorder, (uintptr_t)text))
    return ~(uintptr_t)text;
#if ETF_HAS_OS
  // That takes the call off the adapter's shortest path, at no cost to the other spans.
  if (recorder->now.leaves_out && etf_text_equal(text, ETF_DETAIL_CALL_NAME)) {
    recorder->call_text = text;
    recorder->call_name = id;
    return ~(uintptr_t)text;
  }
#endif
  (void)id;
  return (uintptr_t)text;
}

static uint32_t find_cached_name(etf_recorder *recorder, const char *text) {
  uintptr_t address = (uintptr_t)text;
  size_t slot = etf_detail_cache_slot(text);
  etf_detail_cached_name *cached = &recorder->name_cache[slot];
  // A name whose own slot is taken lives next door, so that two hot names never evict each other.
  if (cached->key && cached->key != address && cached->key != ~address)
    cached = &recorder->name_cache[slot ^ 1];
  if (cached->key == address ||
      (cached->key == ~address &&
       etf_text_equal(etf_name_at(recorder->log, cached->id)->text, text)))
    return cached->id;
  uint32_t id = etf_names_intern(recorder, text);
  if (id != ETF_LOST_NAME_ID) {
    cached->key = cache_key(recorder, text, id);
    cached->id = id;
    cached->seal = id ^ recorder->token;
  }
  return id;
}

void etf_set_constant_range(etf_recorder *recorder, const void *begin, const void *end) {
  etf_log_forget_cached_names(recorder);
  recorder->constant_begin = (uintptr_t)begin;
  recorder->constant_end = (uintptr_t)end;
  recorder->find_cached_name = find_cached_name;
}

uint32_t etf_detail_find_name(etf_recorder *recorder, const char *text) {
  if (!text)
    return 0;
  if (ETF_FAVOUR_SPEED)
    return find_cached_name(recorder, text);
  return (recorder->find_cached_name ? recorder->find_cached_name : etf_names_intern)(recorder,
                                                                                      text);
}

etf_status etf_names_keep(etf_recorder *recorder, const char *text, uint32_t *id) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  uint32_t found = text ? etf_names_intern(recorder, text) : 0;
  if (found == ETF_LOST_NAME_ID)
    return ETF_ERROR_FULL;
  if (found)
    recorder->registered_bytes = ETF_MAX(recorder->registered_bytes, found + ETF_NAME_LINKS_BYTES);
  *id = found;
  return ETF_OK;
}

etf_name etf_name_register(etf_recorder *recorder, const char *text) {
  uint32_t id = ETF_LOST_NAME_ID;
  etf_names_keep(recorder, text, &id);
  if (!recorder->identity)
    recorder->identity = recorder->token;
  return (etf_name){id, id ^ recorder->identity};
}

static void unlink_from(uint32_t *links, size_t count, uint32_t names_bytes) {
  for (size_t i = 0; i < count; i++)
    if (links[i] > names_bytes)
      links[i] = 0;
}

void etf_names_trim(etf_recorder *recorder) {
  etf_log_header *log = recorder->log;
  uint32_t kept = log->names_bytes =
      ETF_MAX(recorder->registered_bytes, ETF_LOST_NAME_ID + ETF_NAME_LINKS_BYTES);
  unlink_from(recorder->name_roots, ETF_DETAIL_NAME_ROOTS, kept);
  for (uint32_t left = kept; left;) {
    etf_name_entry *entry = etf_name_at(log, left - ETF_NAME_LINKS_BYTES);
    unlink_from(entry->links, 2, kept);
    left -= (uint32_t)ETF_NAME_ENTRY_BYTES(entry->length);
  }
  recorder->last_name = 0;
  log->facts.open_span_count = 0;
  etf_log_new_token(recorder);
  etf_log_refresh(recorder);
  // Labels change too often to be registered, so the current one is carried over.
  if (recorder->label > kept)
    recorder->label = etf_names_intern(recorder, etf_name_at(log, recorder->label)->text);
}
