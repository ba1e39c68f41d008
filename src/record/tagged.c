// Tagged records, in a block or in the log's preamble.
#include "record/tagged.h"

static void fill(etf_tagged_record *record, uint32_t tag, const void *payload,
                 uint32_t payload_bytes) {
  const uint32_t size_bytes = ETF_TAGGED_RECORD_BYTES(payload_bytes);
  etf_zero(record, size_bytes);
  record->head = ETF_HEAD(ETF_RECORD_TAGGED, size_bytes);
  record->tag = tag;
  etf_copy(record + 1, payload, payload_bytes);
}

etf_status etf_log_add_tagged(etf_recorder *recorder, uint32_t tag, const void *payload,
                              uint32_t payload_bytes) {
  const uint32_t size_bytes = ETF_TAGGED_RECORD_BYTES(payload_bytes);
  etf_tagged_record *record = etf_log_reserve(recorder, size_bytes);
  if (!record)
    return ETF_SKIPPED;
  fill(record, tag, payload, payload_bytes);
  recorder->block->section_bytes += ETF_SECTION_BYTES(size_bytes);
  etf_log_commit(recorder, size_bytes, 0);
  return ETF_OK;
}

void *etf_log_add_to_preamble(etf_recorder *recorder, uint32_t tag, const void *payload,
                              uint32_t payload_bytes) {
  if (!etf_log_is_fresh(recorder))
    return NULL;
  etf_log_header *log = recorder->log;
  const uint32_t begin = ETF_MAX(log->records_begin, ETF_PREAMBLE_BEGIN);
  const uint32_t end = begin + ETF_TAGGED_RECORD_BYTES(payload_bytes);
  if (end + ETF_MIN_MEMORY_BYTES > log->size_bytes)
    return NULL;
  etf_tagged_record *record = (etf_tagged_record *)((uint8_t *)log + begin);
  etf_zero((uint8_t *)log + log->records_begin, begin - log->records_begin);
  fill(record, tag, payload, payload_bytes);
  log->records_begin = log->ring_begin = log->tail = log->cursor = end;
  etf_log_refresh(recorder);
  return record + 1;
}

void *etf_log_find_in_preamble(const etf_log_header *log, uint32_t tag, uint32_t payload_bytes) {
  for (uint32_t at = 0, size_bytes; at < etf_preamble_bytes(log); at += size_bytes) {
    etf_tagged_record *record = (etf_tagged_record *)((uint8_t *)log + ETF_PREAMBLE_BEGIN + at);
    size_bytes = etf_record_bytes((const etf_record *)record);
    if (record->tag == tag && size_bytes >= ETF_TAGGED_RECORD_BYTES(payload_bytes))
      return record + 1;
  }
  return NULL;
}
