// A log may be torn, or still being written. So it is copied first and checked record by record,
// and only then shown to the writer, which trusts it.
#include "read/finders.h"

#include "read/headers.h"
#include "record/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct loaded_log {
  etf_log_header *header;
  uint8_t *is_name; // One for each word of the name pool.
} loaded_log;

// Copies the log with its ring unrolled.
static etf_log_header *copy_log(const uint8_t *data, etf_log_header header) {
  bool wrapped = header.cursor < header.tail;
  const uint32_t pieces[][2] = {
      {0, header.ring_begin},
      {ETF_MAX(header.tail, header.ring_begin), wrapped ? header.wrap_at : header.cursor},
      {header.ring_begin, wrapped ? header.cursor : header.ring_begin},
      {header.size_bytes - header.names_bytes, header.size_bytes}};
  size_t size_bytes = 0, at = 0;
  for (size_t i = 0; i < ETF_COUNT_OF(pieces); i++)
    size_bytes += pieces[i][1] - pieces[i][0];
  uint8_t *copy = malloc(size_bytes);
  if (!copy)
    return NULL;
  for (size_t i = 0; i < ETF_COUNT_OF(pieces); at += pieces[i][1] - pieces[i][0], i++)
    memcpy(copy + at, data + pieces[i][0], pieces[i][1] - pieces[i][0]);
  header.size_bytes = (uint32_t)size_bytes;
  header.cursor = header.size_bytes - header.names_bytes;
  header.tail = header.ring_begin = header.records_begin;
  header.pinned_blocks = header.facts.block_count = 0;
  return memcpy(copy, &header, sizeof header);
}

static bool index_names(const loaded_log *log) {
  for (uint32_t left = log->header->names_bytes; left;) {
    if (left < ETF_NAME_ENTRY_BYTES(0))
      return false;
    const etf_name_entry *entry = etf_name_at(log->header, left - ETF_NAME_LINKS_BYTES);
    if (entry->length > ETF_MAX_NAME_BYTES || ETF_NAME_ENTRY_BYTES(entry->length) > left ||
        entry->text[entry->length])
      return false;
    log->is_name[(left - ETF_NAME_LINKS_BYTES) / 4] = true;
    left -= (uint32_t)ETF_NAME_ENTRY_BYTES(entry->length);
  }
  return true;
}

static bool is_name_or_none(const loaded_log *log, uint32_t id) {
  return !id || (id % 4 == 0 && id < log->header->names_bytes && log->is_name[id / 4]);
}

static bool value_is_sound(const loaded_log *log, const etf_value_record *value,
                           uint32_t size_bytes) {
  if (size_bytes < sizeof *value || !etf_is_storable_kind(value->member) ||
      !is_name_or_none(log, value->name) || !is_name_or_none(log, value->id_name))
    return false;
  size_t left = size_bytes - sizeof *value;
  if (!etf_kind_has_tensors(value->member))
    return left == 8 && !value->tensor_count;
  const etf_tensor_record *tensor = (const etf_tensor_record *)(value + 1);
  for (uint32_t i = 0; i < value->tensor_count; i++, tensor = etf_next_tensor(tensor)) {
    if (left < sizeof *tensor || tensor->rank > ETF_MAX_RANK ||
        left < ETF_TENSOR_RECORD_BYTES(tensor->rank))
      return false;
    left -= ETF_TENSOR_RECORD_BYTES(tensor->rank);
  }
  return !left && (value->member == ETF_VALUE_TENSOR_LIST || value->tensor_count == 1);
}

static bool record_is_sound(const loaded_log *log, const etf_record *record, uint32_t size_bytes) {
  uint32_t name = ((const etf_allocator_record *)record)->name; // The second word of most kinds.
  const etf_delegate_record *delegate = (const etf_delegate_record *)record;
  switch (etf_record_kind(record)) {
  case ETF_RECORD_SHORT_SPAN:
    return is_name_or_none(log, etf_short_span_name((const etf_detail_short_span *)record));
  case ETF_RECORD_BLOCK:
    return size_bytes == sizeof(etf_block_record) && name && is_name_or_none(log, name);
  case ETF_RECORD_SPAN:
    return size_bytes == sizeof(etf_span_record) && is_name_or_none(log, name);
  case ETF_RECORD_DELEGATE:
    return size_bytes >= sizeof *delegate &&
           delegate->metadata_bytes <= size_bytes - sizeof *delegate &&
           is_name_or_none(log, name) && is_name_or_none(log, delegate->id_name);
  case ETF_RECORD_ALLOCATION:
    return size_bytes == sizeof(etf_allocation_record);
  case ETF_RECORD_VALUE:
    return value_is_sound(log, (const etf_value_record *)record, size_bytes);
  case ETF_RECORD_ALLOCATOR:
    return size_bytes == sizeof(etf_allocator_record) && name && is_name_or_none(log, name);
  case ETF_RECORD_TAGGED:
    return log->header->version > 1;
  default:
    return etf_record_kind(record) == ETF_RECORD_VOID;
  }
}

// Checks the records, and counts the blocks' totals afresh: the last block's may lag.
static bool recount(const loaded_log *log) {
  etf_log_header *header = log->header;
  etf_block_record *block = NULL;
  for (uint32_t at = header->records_begin, size_bytes; at < header->cursor; at += size_bytes) {
    etf_record *record = (etf_record *)((uint8_t *)header + at);
    uint32_t kind = etf_record_kind(record);
    size_bytes = etf_record_bytes(record);
    if (!size_bytes || size_bytes > header->cursor - at ||
        !record_is_sound(log, record, size_bytes))
      return false;
    if (kind == ETF_RECORD_BLOCK) {
      block = (etf_block_record *)record;
      block->records_bytes = block->event_count = block->table_bytes = block->allocator_count = 0;
      block->section_bytes = 0;
      header->facts.block_count++;
      continue;
    }
    uint32_t table_bytes = etf_record_table_bytes(record);
    if (!block || __builtin_add_overflow(block->table_bytes, table_bytes, &block->table_bytes))
      return false;
    block->records_bytes += size_bytes;
    block->event_count += table_bytes != 0;
    block->allocator_count += kind == ETF_RECORD_ALLOCATOR;
    block->section_bytes += kind == ETF_RECORD_TAGGED ? ETF_SECTION_BYTES(size_bytes) : 0;
    header->has_values |= kind == ETF_RECORD_VALUE;
  }
  const etf_open_span *open = (const etf_open_span *)(header + 1);
  for (uint32_t i = 0; i < header->facts.open_span_count; i++)
    if (!is_name_or_none(log, open[i].name))
      return false;
  return is_name_or_none(log, header->facts.thread_name);
}

// The process may have died while it timed empty spans.
static etf_log_header without_scratch(etf_log_header header) {
  etf_log_header before = header;
  before.cursor = header.scratch_at;
  before.facts.open_span_count = before.scratch_at = 0;
  return header.scratch_at && etf_log_header_is_sound(&before) ? before : header;
}

etf_status etf_log_copy(const uint8_t *data, etf_log_header header, etf_log_header **copy,
                        etf_error *error) {
  const loaded_log log = {copy_log(data, without_scratch(header)),
                          calloc(header.names_bytes / 4 + 1, 1)};
  etf_status status = ETF_OK;
  if (!log.header || !log.is_name)
    status = ETF_NO_MEMORY(error);
  else if (!index_names(&log) || !etf_log_preamble_is_sound(log.header) || !recount(&log))
    status = ETF_FAIL(
        error, ETF_ERROR_FORMAT,
        "damaged: a raw log whose records do not add up; if its program still runs, stop it first");
  free(log.is_name);
  *copy = log.header;
  return status;
}
