// The name pool: each text is stored once, and found again by its content.
#ifndef ETF_RECORD_NAMES_H
#define ETF_RECORD_NAMES_H

#include "format/log.h"

ETF_INLINE etf_name_entry *etf_name_at(const etf_log_header *log, uint32_t id) {
  return (etf_name_entry *)((uint8_t *)log + log->size_bytes - id - ETF_NAME_LINKS_BYTES);
}

// The id of `text`, which needs no terminator. If it does not fit: ETF_LOST_NAME_ID, counted.
uint32_t etf_names_intern_bytes(etf_recorder *recorder, const char *text, size_t length);

// The same for a C string. Null is a bad call, and gives ETF_LOST_NAME_ID.
uint32_t etf_names_intern(etf_recorder *recorder, const char *text);

// Interns `text` so that it survives resets. Null gives id 0; on an error `*id` is left alone.
etf_status etf_names_keep(etf_recorder *recorder, const char *text, uint32_t *id);

// Forgets every name that came after the last registered one. No record may refer to them.
void etf_names_trim(etf_recorder *recorder);

#endif
