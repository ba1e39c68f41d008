// The tables of spans, delegate events and allocations.
#include "write/tables.h"

typedef struct span_table {
  uint32_t vtable, name;
  uint64_t start, end;
  uint32_t chain, instruction;
} span_table;

typedef struct delegate_table {
  span_table span;
  uint32_t id, id_name, metadata, padding;
} delegate_table;

typedef struct allocation_table {
  uint32_t vtable, allocator_id;
  uint64_t size_bytes;
} allocation_table;

#define SPAN_PLACES(has_name)                                                                      \
  ETF_PLACE_IF(has_name, ETF_PROFILE_NAME, span_table, name),                                      \
      ETF_PLACE(ETF_PROFILE_CHAIN, span_table, chain),                                             \
      ETF_PLACE(ETF_PROFILE_INSTRUCTION, span_table, instruction),                                 \
      ETF_PLACE(ETF_PROFILE_START, span_table, start), ETF_PLACE(ETF_PROFILE_END, span_table, end)

#define SPAN_VTABLE(has_name)                                                                      \
  {ETF_VTABLE_SIZES(ETF_PROFILE_END + 1, span_table), SPAN_PLACES(has_name)}

#define DELEGATE_VTABLE(has_name, has_id_name)                                                     \
  {ETF_VTABLE_SIZES(ETF_PROFILE_END + 1, delegate_table), SPAN_PLACES(has_name),                   \
   ETF_PLACE(ETF_PROFILE_ID, delegate_table, id),                                                  \
   ETF_PLACE_IF(has_id_name, ETF_PROFILE_ID_NAME, delegate_table, id_name),                        \
   ETF_PLACE(ETF_PROFILE_METADATA, delegate_table, metadata)}

void etf_put_shared_vtables(etf_output *out) {
  static const etf_shared_vtables vtables = {
      .first_field = ETF_HOLDER_VTABLE(ETF_EVENT_FIELD_PROFILE),
      .second_field = ETF_HOLDER_VTABLE(ETF_EVENT_FIELD_ALLOCATION),
      .allocation = {ETF_VTABLE_SIZES(ETF_ALLOCATION_SIZE + 1, allocation_table),
                     ETF_PLACE(ETF_ALLOCATION_ID, allocation_table, allocator_id),
                     ETF_PLACE(ETF_ALLOCATION_SIZE, allocation_table, size_bytes)},
      .span = {SPAN_VTABLE(false), SPAN_VTABLE(true)},
      .delegate = {DELEGATE_VTABLE(false, false), DELEGATE_VTABLE(true, false),
                   DELEGATE_VTABLE(false, true), DELEGATE_VTABLE(true, true)}};
  _Static_assert(sizeof vtables % 8 == 0, "tables follow at a multiple of 8");
  etf_put_words(out, &vtables, sizeof vtables);
}

enum { PROFILE_VTABLE_BYTES = sizeof(uint16_t[10]) };

static void put_profile(etf_output *out, const etf_block_record *block, const etf_span_record *span,
                        uint32_t vtables) {
  uint64_t start = span->start, end = span->end;
#if ETF_HAS_OS
  if (block->scale && !(span->head & ETF_HEAD_SUPPLIED)) {
    // A counter can step back: across a suspend, or by a few counts between two cores.
    end = etf_block_ticks(block, ETF_MAX(start, end));
    start = etf_block_ticks(block, start);
  }
#endif
  (void)block;
  etf_put_holder(out, ETF_VTABLE(first_field));
  etf_put_table(out, vtables + (span->name ? PROFILE_VTABLE_BYTES : 0));
  etf_put_name(out, span->name);
  etf_put64(out, start);
  etf_put64(out, end);
  etf_put32(out, (uint32_t)span->chain);
  etf_put32(out, span->instruction);
}

static void put_delegate(etf_output *out, const etf_block_record *block,
                         const etf_delegate_record *delegate) {
  put_profile(out, block, &delegate->span,
              ETF_VTABLE(delegate) + (delegate->id_name ? 2 * PROFILE_VTABLE_BYTES : 0));
  etf_put32(out, (uint32_t)delegate->id);
  etf_put_name(out, delegate->id_name);
  etf_put64(out, 12); // Past this field, the padding and the spare word, to the vector.
  // The record ends as the dump does: a spare word, then the metadata as a vector.
  etf_put_words(out, &delegate->reserved,
                etf_record_bytes((const etf_record *)delegate) -
                    (uint32_t)offsetof(etf_delegate_record, reserved));
}

static void put_allocation(etf_output *out, const etf_allocation_record *allocation) {
  etf_put_holder(out, ETF_VTABLE(second_field));
  etf_put_table(out, ETF_VTABLE(allocation));
  etf_put32(out, allocation->allocator_id);
  etf_put64(out, allocation->size_bytes);
}

static void put_short_span(etf_output *out, const etf_block_record *block,
                           const etf_detail_short_span *span, uint64_t base) {
  const etf_span_record whole = {
      ETF_RECORD_SPAN,   etf_short_span_name(span), etf_short_span_chain(span),
      span->instruction, base + span->start,        base + span->end};
  put_profile(out, block, &whole, ETF_VTABLE(span));
}

#if ETF_FAVOUR_SPEED
// Nearly all of a dump is stretches of named short spans. This writes one as put_short_span
// would, with its state in registers and no checks but the loop's.
static uint8_t *put_short_spans(etf_output *out, const etf_block_record *shared_block,
                                etf_walk *walk, uint64_t base, uint8_t *slots) {
  const etf_block_record block = *shared_block;
  uint32_t bytes = walk->wrap_at >= walk->offset
                       ? ETF_MIN(walk->bytes_left, walk->wrap_at - walk->offset)
                       : walk->bytes_left;
  size_t most = ETF_MIN(bytes / sizeof(etf_detail_short_span),
                        (size_t)(out->buffer_end - out->cursor) / ETF_SPAN_TABLE_BYTES);
  const etf_detail_short_span *first = (const etf_detail_short_span *)(walk->log + walk->offset),
                              *span = first;
  uint8_t *cursor = out->cursor;
  uint32_t to_vtables = out->position - out->vtables,
           to_names = out->names_end - out->position -
                      (uint32_t)(sizeof(etf_holder_table) + offsetof(span_table, name));
  for (; span != first + most && !(span->head & ETF_HEAD_LONG) && span->head > 1; span++) {
    const etf_detail_short_span record = *span;
    uint32_t end = block.scale ? ETF_MAX(record.start, record.end) : record.end;
    const uint64_t times[] = {etf_block_ticks(&block, base + record.start),
                              etf_block_ticks(&block, base + end)};
    uint8_t *table = cursor + sizeof(etf_holder_table);
    etf_store32(cursor, to_vtables - ETF_VTABLE(first_field));
    etf_store32(cursor + offsetof(etf_holder_table, only_field), 4);
    etf_store32(table, to_vtables + (uint32_t)sizeof(etf_holder_table) - ETF_VTABLE(span[1]));
    etf_store32(table + offsetof(span_table, name), to_names - etf_short_span_name(&record));
    etf_copy(table + offsetof(span_table, start), &times[0], 8);
    etf_copy(table + offsetof(span_table, end), &times[1], 8);
    etf_store32(table + offsetof(span_table, chain), (uint32_t)etf_short_span_chain(&record));
    etf_store32(table + offsetof(span_table, instruction), record.instruction);
    if (slots) {
      etf_store32(slots, (uint32_t)(cursor - slots));
      slots += 4;
    }
    cursor += ETF_SPAN_TABLE_BYTES;
    to_vtables += ETF_SPAN_TABLE_BYTES;
    to_names -= ETF_SPAN_TABLE_BYTES;
  }
  walk->offset += (uint32_t)((size_t)(span - first) * sizeof *span);
  walk->bytes_left -= (uint32_t)((size_t)(span - first) * sizeof *span);
  out->position += (uint32_t)(cursor - out->cursor);
  out->cursor = cursor;
  return slots;
}
#endif

void etf_put_events(etf_output *out, const etf_block_record *block, etf_walk *walk,
                    uint8_t *slots) {
  uint64_t base = block->base;
  for (const etf_record *record; out->status == ETF_OK && (record = etf_walk_record(walk));) {
    uint8_t *table = out->cursor;
    uint32_t kind = etf_record_kind(record);
    if (kind == ETF_RECORD_SHORT_SPAN) {
      put_short_span(out, block, (const etf_detail_short_span *)record, base);
    } else if (kind == ETF_RECORD_SPAN) {
      put_profile(out, block, (const etf_span_record *)record, ETF_VTABLE(span));
      base = ((const etf_span_record *)record)->end;
    } else if (kind == ETF_RECORD_DELEGATE) {
      put_delegate(out, block, (const etf_delegate_record *)record);
    } else if (kind == ETF_RECORD_ALLOCATION) {
      put_allocation(out, (const etf_allocation_record *)record);
    } else if (kind == ETF_RECORD_VALUE) {
      etf_put_value(out, (const etf_value_record *)record);
    } else {
      continue;
    }
    if (slots) {
      etf_store32(slots, (uint32_t)(table - slots));
      slots += 4;
    }
#if ETF_FAVOUR_SPEED
    slots = put_short_spans(out, block, walk, base, slots);
#endif
  }
}
