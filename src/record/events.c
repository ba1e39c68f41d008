// Spans off the inlined path, delegate events and allocations.
#include "record/log.h"
#include "record/names.h"
#include "record/open_spans.h"

ETF_HOT uint64_t now(etf_recorder *recorder) {
#if ETF_HAS_COUNTER
  if (recorder->counter)
    return etf_detail_read_counter();
#endif
  uint64_t ticks = recorder->clock();
  return recorder->last_ticks += (ticks - recorder->last_ticks) & ~recorder->clock_lacks;
}

// On a host, a mapped log's spans go this way, and a call through the pointer would show.
ETF_HOT uint64_t start_span(etf_recorder *recorder, uint32_t name, int32_t chain,
                            uint32_t instruction) {
  if (recorder->open_span)
    (ETF_FAVOUR_SPEED ? etf_open_span_push : recorder->open_span)(recorder, name, chain,
                                                                  instruction);
  return now(recorder);
}

ETF_HOT uint64_t end_span(etf_recorder *recorder, uint32_t name, uint32_t instruction) {
#if ETF_HAS_COUNTER
  if (recorder->now.ordered)
    etf_detail_order_counter();
#endif
  uint64_t end = now(recorder);
  if (recorder->close_span)
    (ETF_FAVOUR_SPEED ? etf_open_span_pop : recorder->close_span)(recorder, name, instruction);
  return end;
}

uint64_t etf_detail_begin(etf_recorder *recorder, uint32_t name, int32_t chain,
                          uint32_t instruction) {
  recorder->last_name = name;
  return start_span(recorder, name, chain, instruction);
}

etf_status etf_detail_append(etf_recorder *recorder, uint32_t name, int32_t chain,
                             uint32_t instruction, uint64_t start, uint64_t end) {
  bool is_short = etf_detail_is_short(recorder, chain, start, end);
  uint32_t size_bytes = is_short ? sizeof(etf_detail_short_span) : sizeof(etf_span_record);
  etf_span_record *record = etf_log_reserve(recorder, size_bytes);
  if (!record)
    return etf_log_refuse(recorder);
  if (is_short) {
    etf_detail_store_short(recorder, record, name, chain, instruction, start, end);
  } else {
    record->head = ETF_HEAD(ETF_RECORD_SPAN, sizeof *record);
    record->name = name;
    record->chain = chain;
    record->instruction = instruction;
    record->start = start;
    record->end = recorder->base = end;
  }
  etf_log_commit(recorder, size_bytes, ETF_SPAN_TABLE_BYTES);
  return ETF_OK;
}

etf_status etf_detail_end(etf_recorder *recorder, uint32_t name, uint32_t seal, int32_t chain,
                          uint32_t instruction, uint64_t start) {
  if ((name ^ seal) != recorder->token)
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_STALE);
  uint64_t end = end_span(recorder, name, instruction);
  if (recorder->now.leaves_out &&
      recorder->now.leaves_out(recorder, name, instruction, (uint32_t)start))
    return ETF_SKIPPED;
#if ETF_FAVOUR_SPEED
  if (etf_detail_try_append(recorder, name, chain, instruction, start, end)) {
    ETF_PUBLISH();
    recorder->log->cursor = (uint32_t)(recorder->cursor - (uint8_t *)recorder->log);
    return ETF_OK;
  }
#endif
  return etf_detail_append(recorder, name, chain, instruction, start, end);
}

// The span's name is a string's id or an integer id, by the kind of its seal.
ETF_HOT etf_status append_delegate(etf_recorder *recorder, const etf_span *span,
                                   const void *metadata, size_t metadata_bytes, uint64_t end,
                                   uint32_t head) {
  if (metadata_bytes > (metadata ? ETF_MAX_METADATA_BYTES : 0))
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_ARGUMENT);
  etf_delegate_record *record =
      etf_log_reserve_delegate(recorder, head, metadata, (uint32_t)metadata_bytes);
  if (!record)
    return etf_log_refuse(recorder);
  record->span.chain = recorder->chain;
  record->span.instruction = recorder->instruction;
  record->span.start = span->start;
  record->span.end = end;
  bool has_id = (span->name ^ span->seal) & ETF_SEAL_DELEGATE_ID;
  record->id = ETF_NO_ID;
  if (has_id)
    record->id = (int32_t)span->name;
  else
    record->id_name = span->name;
  etf_log_commit_delegate(recorder, (uint32_t)metadata_bytes);
  return ETF_OK;
}

static inline etf_status identify_delegate(etf_recorder *recorder, const char *name, int32_t id,
                                           etf_span *span) {
  span->name = span->seal = 0;
  etf_status status = etf_log_admit_delegate(recorder, name, id);
  if (status == ETF_OK) {
    span->name = name ? etf_names_intern(recorder, name) : (uint32_t)id;
    span->seal =
        span->name ^ recorder->token ^ (name ? ETF_SEAL_DELEGATE_NAME : ETF_SEAL_DELEGATE_ID);
  }
  return status;
}

etf_span etf_delegate_begin(etf_recorder *recorder, const char *name, int32_t id) {
  etf_span span;
  uint64_t start = 0;
  if (identify_delegate(recorder, name, id, &span) == ETF_OK)
    start = start_span(recorder, name ? span.name : 0, recorder->chain, recorder->instruction);
  return (etf_span){start, span.name, span.seal, ETF_NO_CHAIN, recorder->instruction};
}

etf_status etf_delegate_end(etf_recorder *recorder, etf_span span, const void *metadata,
                            size_t metadata_bytes) {
  if (span.name == span.seal)
    return ETF_SKIPPED;
  uint32_t kind = span.name ^ span.seal ^ recorder->token;
  if ((kind != ETF_SEAL_DELEGATE_NAME && kind != ETF_SEAL_DELEGATE_ID) || !recorder->log)
    return etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_STALE);
  uint64_t end =
      end_span(recorder, kind == ETF_SEAL_DELEGATE_NAME ? span.name : 0, span.instruction);
  return append_delegate(recorder, &span, metadata, metadata_bytes, end, ETF_RECORD_DELEGATE);
}

etf_status etf_delegate_log(etf_recorder *recorder, const char *name, int32_t id, uint64_t start,
                            uint64_t end, const void *metadata, size_t metadata_bytes) {
  etf_span span;
  span.start = start;
  etf_status status = identify_delegate(recorder, name, id, &span);
  return status == ETF_OK ? append_delegate(recorder, &span, metadata, metadata_bytes, end,
                                            ETF_RECORD_DELEGATE | ETF_HEAD_SUPPLIED)
                          : status;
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
