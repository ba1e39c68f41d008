// Spans off the inlined path, delegate events and allocations.
#include "record/log.h"
#include "record/names.h"

#if ETF_HOSTED
#define HOT static inline __attribute__((always_inline))
#else
#define HOT static
#endif

HOT uint64_t now(etf_recorder *recorder) {
#if ETF_HAS_COUNTER
  if (recorder->counter)
    return etf_detail_read_counter();
#endif
  uint64_t ticks = recorder->clock();
  if (recorder->clock_mask)
    ticks = recorder->last_ticks += (ticks - recorder->last_ticks) & recorder->clock_mask;
  return ticks;
}

HOT uint64_t start_span(etf_recorder *recorder, uint32_t name, int32_t chain,
                        uint32_t instruction) {
  etf_log_facts *facts = &recorder->log->facts;
  if (!recorder->track_open_spans || facts->open_span_count == ETF_MAX_OPEN_SPANS)
    return now(recorder);
  etf_open_span *open = (etf_open_span *)(recorder->log + 1) + facts->open_span_count;
  open->name = name;
  open->chain = chain;
  open->instruction = instruction;
  ETF_PUBLISH();
  facts->open_span_count++;
  uint64_t start = now(recorder);
  open->start = (uint32_t)start;
  return start;
}

// Spans above the one that ends were abandoned, and go with it.
HOT void forget_open_span(etf_recorder *recorder, uint32_t name, uint64_t start) {
  const etf_open_span *open = (const etf_open_span *)(recorder->log + 1);
  for (uint32_t depth = recorder->log->facts.open_span_count; depth--;)
    if (open[depth].start == (uint32_t)start && open[depth].name == name) {
      recorder->log->facts.open_span_count = depth;
      return;
    }
}

uint64_t etf_detail_begin(etf_recorder *recorder, uint32_t name, int32_t chain,
                          uint32_t instruction) {
  recorder->last_name = name;
  return start_span(recorder, name, chain, instruction);
}

HOT bool append_short(etf_recorder *recorder, uint32_t name, int32_t chain, uint32_t instruction,
                      uint64_t start, uint64_t end) {
  if (!etf_detail_try_append(recorder, name, chain, instruction, start, end))
    return false;
  ETF_PUBLISH();
  recorder->log->cursor = (uint32_t)(recorder->cursor - (uint8_t *)recorder->log);
  return true;
}

etf_status etf_detail_append(etf_recorder *recorder, uint32_t name, int32_t chain,
                             uint32_t instruction, uint64_t start, uint64_t end) {
  if (!etf_log_reserve(recorder, sizeof(etf_detail_short_span)))
    return etf_log_refuse(recorder);
  if (append_short(recorder, name, chain, instruction, start, end))
    return ETF_OK;
  etf_span_record *record = etf_log_reserve(recorder, sizeof *record);
  if (!record)
    return etf_log_refuse(recorder);
  record->head = ETF_HEAD(ETF_RECORD_SPAN, sizeof *record);
  record->name = name;
  record->chain = chain;
  record->instruction = instruction;
  record->start = start;
  record->end = recorder->base = end;
  etf_log_commit(recorder, sizeof *record, ETF_SPAN_TABLE_BYTES);
  return ETF_OK;
}

etf_status etf_detail_end(etf_recorder *recorder, uint32_t name, uint32_t seal, int32_t chain,
                          uint32_t instruction, uint64_t start) {
  if ((name ^ seal) != recorder->token || !recorder->log)
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_STALE);
  uint64_t end = now(recorder);
  forget_open_span(recorder, name, start);
#if ETF_HOSTED
  if (append_short(recorder, name, chain, instruction, start, end))
    return ETF_OK;
#endif
  return etf_detail_append(recorder, name, chain, instruction, start, end);
}

etf_status etf_log_delegate(etf_recorder *recorder, const etf_delegate_record *fields,
                            const void *metadata) {
  uint32_t padded = ETF_ALIGN(fields->metadata_bytes, 8);
  uint32_t size_bytes = (uint32_t)sizeof *fields + padded;
  etf_delegate_record *record = etf_log_reserve(recorder, size_bytes);
  if (!record)
    return etf_log_refuse(recorder);
  etf_copy(record, fields, sizeof *record);
  record->span.head = ETF_HEAD(fields->span.head, size_bytes);
  if (padded) {
    etf_zero((uint8_t *)record + size_bytes - 8, 8);
    etf_copy(record + 1, metadata, fields->metadata_bytes);
  }
  etf_log_commit(recorder, size_bytes, ETF_DELEGATE_TABLE_BYTES + 8 + padded);
  return ETF_OK;
}

// Completes `fields`, whose head, times and ids are set.
HOT etf_status append_delegate(etf_recorder *recorder, etf_delegate_record *fields,
                               const void *metadata, size_t metadata_bytes) {
  if (metadata_bytes > ETF_MAX_METADATA_BYTES)
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_TOO_LARGE);
  if (metadata_bytes && !metadata)
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_ARGUMENT);
  fields->span.name = fields->reserved = 0;
  fields->span.chain = recorder->chain;
  fields->span.instruction = recorder->instruction;
  fields->metadata_bytes = (uint32_t)metadata_bytes;
  return etf_log_delegate(recorder, fields, metadata);
}

etf_status etf_log_admit_delegate(etf_recorder *recorder, const char *name, int32_t id) {
  if (!recorder->sampled)
    return ETF_SKIPPED;
  if ((name == NULL) == (id == ETF_NO_ID))
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_ARGUMENT);
  return ETF_OK;
}

etf_span etf_delegate_begin(etf_recorder *recorder, const char *name, int32_t id) {
  if (etf_log_admit_delegate(recorder, name, id) != ETF_OK)
    return etf_detail_no_span();
  uint32_t key = name ? etf_names_intern(recorder, name) : (uint32_t)id;
  uint32_t seal = key ^ recorder->token ^ (name ? ETF_SEAL_DELEGATE_NAME : ETF_SEAL_DELEGATE_ID);
  uint64_t start =
      name ? start_span(recorder, key, recorder->chain, recorder->instruction) : now(recorder);
  return (etf_span){start, key, seal, recorder->chain, recorder->instruction};
}

etf_status etf_delegate_end(etf_recorder *recorder, etf_span span, const void *metadata,
                            size_t metadata_bytes) {
  if (span.name == span.seal)
    return ETF_SKIPPED;
  uint32_t kind = span.name ^ span.seal ^ recorder->token;
  if ((kind != ETF_SEAL_DELEGATE_NAME && kind != ETF_SEAL_DELEGATE_ID) || !recorder->log)
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_STALE);
  etf_delegate_record fields;
  fields.span.end = now(recorder);
  fields.span.start = span.start;
  fields.span.head = ETF_RECORD_DELEGATE;
  fields.id = kind == ETF_SEAL_DELEGATE_ID ? (int32_t)span.name : ETF_NO_ID;
  fields.id_name = kind == ETF_SEAL_DELEGATE_ID ? 0 : span.name;
  forget_open_span(recorder, fields.id_name, span.start);
  return append_delegate(recorder, &fields, metadata, metadata_bytes);
}

etf_status etf_delegate_log(etf_recorder *recorder, const char *name, int32_t id, uint64_t start,
                            uint64_t end, const void *metadata, size_t metadata_bytes) {
  etf_status status = etf_log_admit_delegate(recorder, name, id);
  if (status != ETF_OK)
    return status;
  etf_delegate_record fields;
  fields.span.head = ETF_RECORD_DELEGATE | ETF_HEAD_SUPPLIED;
  fields.span.start = start;
  fields.span.end = end;
  fields.id = id;
  fields.id_name = name ? etf_names_intern(recorder, name) : 0;
  return append_delegate(recorder, &fields, metadata, metadata_bytes);
}

uint32_t etf_allocator_add(etf_recorder *recorder, const char *name) {
  if (recorder->run_state != ETF_DETAIL_RECORDING)
    return 0;
  uint32_t id = etf_names_intern(recorder, name);
  etf_allocator_record *record = etf_log_reserve(recorder, sizeof *record);
  if (!record)
    return 0;
  record->head = ETF_HEAD(ETF_RECORD_ALLOCATOR, sizeof *record);
  record->name = id;
  etf_log_commit(recorder, sizeof *record, 0);
  return ++recorder->block->allocator_count;
}

etf_status etf_allocation_log(etf_recorder *recorder, uint32_t allocator_id, uint64_t size_bytes) {
  etf_allocation_record *record = etf_log_reserve(recorder, sizeof *record);
  if (!record)
    return etf_log_refuse(recorder);
  record->head = ETF_HEAD(ETF_RECORD_ALLOCATION, sizeof *record);
  record->allocator_id = allocator_id;
  record->size_bytes = size_bytes;
  etf_log_commit(recorder, sizeof *record, ETF_ALLOCATION_TABLE_BYTES);
  return ETF_OK;
}
