// Finds raw logs, and turns each into a dump. A log may be torn, or still being written: it is
// copied first, checked record by record, and only then shown to the writer, which trusts it.
#include "read/finders.h"

#include "read/headers.h"
#include "record/names.h"
#include "record/tagged.h"
#include "write/dump.h"

#include <stdlib.h>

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
    return log->header->version >= ETF_LOG_VERSION_TAGGED;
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

// A log can outgrow one dump. Its losses and open spans go with the last.
etf_status etf_trace_add_log(etf_trace *trace, etf_log_header *log, etf_error *error) {
  etf_view rest = {*log, (uint8_t *)log, 0};
  do {
    etf_view view = rest;
    uint32_t fit = view.header.facts.block_count =
        etf_dump_blocks_that_fit(&rest, ETF_MAX_DUMP_BYTES);
    if (fit < rest.header.facts.block_count) {
      view.header.facts.losses = (etf_losses){0};
      view.header.facts.open_span_count = 0;
    }
    etf_dump_plan plan;
    if ((!fit && rest.header.facts.block_count) || etf_dump_lay_out(&plan, &view, 1) != ETF_OK)
      return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                      "one run of this log is larger than the 2 GiB that a dump can hold");
    uint8_t *dump = malloc(plan.size_bytes);
    if (!dump)
      return ETF_NO_MEMORY(error);
    etf_dump_to_memory(&plan, dump);
    etf_status status = etf_trace_keep(trace, dump, plan.size_bytes, error);
    etf_text bytes = {(const char *)dump, plan.size_bytes};
    if (status != ETF_OK || (status = etf_find_dumps(trace, &bytes, error)) != ETF_OK)
      return status;
    etf_view_drop_front(&rest, fit);
  } while (rest.header.facts.block_count);
  return ETF_OK;
}

static etf_status load_log(etf_trace *trace, const uint8_t *data, etf_log_header header,
                           etf_error *error) {
  loaded_log log = {copy_log(data, header), calloc(header.names_bytes / 4 + 1, 1)};
  etf_status status;
  if (!log.header || !log.is_name)
    status = ETF_NO_MEMORY(error);
  else if (!index_names(&log) || !etf_log_preamble_is_sound(log.header) || !recount(&log))
    status = ETF_FAIL(
        error, ETF_ERROR_FORMAT,
        "damaged: a raw log whose records do not add up; if its program still runs, stop it first");
  else
    status = etf_trace_add_log(trace, log.header, error);
  trace->follows_member_log =
      status == ETF_OK && etf_log_find_in_preamble(log.header, ETF_TAG_MEMBER, 0);
  free(log.header);
  free(log.is_name);
  return status;
}

// A log that was streamed has no gap between its records and its names; a buffer's image has.
static bool was_streamed(const etf_log_header *log) {
  return (log->cursor < log->tail ? log->wrap_at : log->cursor) + log->names_bytes ==
         log->size_bytes;
}

etf_status etf_find_logs(etf_trace *trace, etf_text *rest, etf_error *error) {
  const uint64_t magic = ETF_LOG_MAGIC;
  const uint8_t *data = (const uint8_t *)rest->data, *end = data + rest->size_bytes;
  etf_status found = ETF_SKIPPED;
  for (const uint8_t *at = data; (at = memmem(at, (size_t)(end - at), &magic, sizeof magic));) {
    etf_log_header header = {0};
    size_t left = (size_t)(end - at);
    memcpy(&header, at, ETF_MIN(left, sizeof header));
    const bool is_known =
        header.version == ETF_LOG_VERSION || header.version == ETF_LOG_VERSION_TAGGED;
    bool sound = is_known && etf_log_header_is_sound(&header);
    // Firmware holds the magic as a constant, so inside an image only a sound header counts.
    if (!sound && at != data) {
      at++;
      continue;
    }
    if (left >= sizeof header && !is_known)
      return ETF_FAIL(
          error, ETF_ERROR_FORMAT,
          "a raw log of version %u, and this etfast reads up to version %d; use a later one",
          (unsigned)header.version, ETF_LOG_VERSION_TAGGED);
    const bool overruns = header.size_bytes > left || left < sizeof header;
    // A member's file may have grown by another log since its size was taken.
    if (overruns && trace->follows_member_log) {
      trace->gaps.torn_batches++;
      found = ETF_OK;
      break;
    }
    if (overruns)
      return ETF_FAIL(error, ETF_ERROR_FORMAT,
                      "cut short: the raw log has %s bytes, the file holds %s; save the recorder's "
                      "whole buffer",
                      ETF_GROUPED(ETF_MAX(header.size_bytes, sizeof header)), ETF_GROUPED(left));
    if (!sound)
      return ETF_FAIL(error, ETF_ERROR_FORMAT, "damaged: the raw log's header contradicts itself");
    trace->form = trace->form ? trace->form : "a raw log";
    if ((found = load_log(trace, at, header, error)) != ETF_OK)
      break;
    at += header.size_bytes;
    if (was_streamed(&header)) {
      *rest = (etf_text){(const char *)at, (size_t)(end - at)};
      return ETF_OK;
    }
  }
  if (found == ETF_OK)
    *rest = (etf_text){0};
  return found;
}
