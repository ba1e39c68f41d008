// These read a few words, and trust none.
#include "read/headers.h"

#include "base/flatbuffer.h"
#include "format/etdump.h"
#include "record/tagged.h"

bool etf_log_header_is_sound(const etf_log_header *log) {
  uint32_t names = log->size_bytes - log->names_bytes;
  bool wrapped = log->cursor < log->tail;
  return log->size_bytes <= ETF_MAX_LOG_BYTES && log->names_bytes <= log->size_bytes &&
         log->names_bytes % 4 == 0 &&
         (log->records_begin | log->ring_begin | log->tail | log->cursor | log->wrap_at) % 8 == 0 &&
         log->facts.open_span_count <= ETF_MAX_OPEN_SPANS &&
         log->records_begin >= sizeof *log + log->facts.open_span_count * sizeof(etf_open_span) &&
         log->records_begin <= log->ring_begin && log->ring_begin <= log->cursor &&
         log->cursor <= names && (!wrapped || (log->tail <= log->wrap_at && log->wrap_at <= names));
}

bool etf_log_preamble_is_sound(const etf_log_header *log) {
  for (uint32_t at = 0, size_bytes; at < etf_preamble_bytes(log); at += size_bytes) {
    const etf_record *record = (const etf_record *)((const uint8_t *)log + ETF_PREAMBLE_BEGIN + at);
    size_bytes = etf_record_bytes(record);
    if (etf_record_kind(record) != ETF_RECORD_TAGGED || !size_bytes ||
        size_bytes > etf_preamble_bytes(log) - at)
      return false;
  }
  return true;
}

const etf_member_tag *etf_peek_member(etf_text bytes) {
  const etf_log_header *log = (const etf_log_header *)bytes.data;
  if (bytes.size_bytes < sizeof *log || log->magic != ETF_LOG_MAGIC ||
      !etf_log_header_is_sound(log) || log->records_begin > bytes.size_bytes ||
      !etf_log_preamble_is_sound(log))
    return NULL;
  return etf_log_find_in_preamble(log, ETF_TAG_MEMBER, sizeof(etf_member_tag));
}

etf_drained_file etf_peek_drained(etf_text bytes) {
  enum { EMPTY_BYTES = ETF_BLOCK_COUNT_POSITION + 4 };
  etf_drained_file file = {.dump = {bytes.data, 0}};
  if (bytes.size_bytes < EMPTY_BYTES)
    return file;
  const uint8_t *data = (const uint8_t *)bytes.data;
  const uint64_t promised = (uint64_t)etf_load32(data) + 4;
  // Anything else that has such a name is read as it is.
  file.dump = bytes;
  if (etf_load32(data + 8) != ETF_DUMP_IDENTIFIER || promised > bytes.size_bytes)
    return file;
  file.dump.size_bytes = promised == EMPTY_BYTES ? 0 : (size_t)promised;
  file.is_torn = promised < bytes.size_bytes;
  struct {
    etf_footer_section section;
    etf_drain_tag tag;
    etf_footer_end end;
  } last;
  if (promised < EMPTY_BYTES + sizeof last)
    return file;
  memcpy(&last, data + promised - sizeof last, sizeof last);
  if (last.end.magic == ETF_FOOTER_MAGIC && last.end.version == ETF_FOOTER_VERSION &&
      last.section.tag == ETF_TAG_DRAIN && last.section.payload_bytes == sizeof last.tag)
    file.tag = last.tag;
  return file;
}
