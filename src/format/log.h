// The raw log's layout, for the recorder, the writer and the loader. See docs/formats.md.
//
//   header | open spans | preamble | records, growing up ->        <- names, growing down
//
// The log holds offsets, never pointers, and is the same on 32- and 64-bit targets.
#ifndef ETF_FORMAT_LOG_H
#define ETF_FORMAT_LOG_H

#include "format/bytes.h"

#include <etfast/values.h>

#define ETF_LOG_MAGIC UINT64_C(0x0a474f4c46544589) // "\x89ETFLOG\n"
#define ETF_LOG_VERSION 2                          // Version 1 has no tagged records.
#define ETF_MAX_LOG_BYTES (UINT32_C(1) << 30)
#define ETF_MAX_NAMES_BYTES (UINT32_C(64) << 20)
#define ETF_MAX_NAME_BYTES 65535
#define ETF_MAX_METADATA_BYTES (UINT32_C(1) << 20)
#define ETF_MAX_RECORD_BYTES (UINT32_C(64) << 20)
#define ETF_MAX_OPEN_SPANS 16

// Spans that ExecuTorch names, and that the analysis knows.
#define ETF_RUN_SPAN_NAME "Method::execute"
#define ETF_KERNEL_PREFIX "native_call_"

// What ETDump has no field for. The dump's footer repeats it.
typedef struct ETF_MAY_ALIAS etf_log_facts {
  uint64_t tick_hz;
  etf_losses losses;
  uint32_t clock_bits, profile_every, thread_name;
  uint32_t block_count, open_span_count;
  uint32_t reserved;
} etf_log_facts;

static inline void etf_losses_add(etf_losses *sum, const etf_losses *more) {
  for (size_t at = 0; at < sizeof *sum; at += sizeof(uint64_t))
    *(uint64_t *)((uint8_t *)sum + at) += *(const uint64_t *)((const uint8_t *)more + at);
}

static inline void etf_losses_subtract(etf_losses *rest, const etf_losses *less) {
  for (size_t at = 0; at < sizeof *rest; at += sizeof(uint64_t))
    *(uint64_t *)((uint8_t *)rest + at) -= *(const uint64_t *)((const uint8_t *)less + at);
}

// The records are [records_begin, ring_begin), which a ring never evicts, and then [tail, cursor);
// or, if cursor < tail, [tail, wrap_at) and [ring_begin, cursor).
typedef struct ETF_MAY_ALIAS etf_log_header {
  uint64_t magic;
  uint32_t version, size_bytes;
  uint32_t records_begin, ring_begin, tail, wrap_at, cursor;
  uint32_t names_bytes;
  uint32_t pinned_blocks, run_count, has_values;
  uint32_t scratch_at; // Unless it is 0, the records from here on and the open spans are no run's.
  etf_log_facts facts;
} etf_log_header;

typedef struct ETF_MAY_ALIAS etf_open_span {
  uint32_t name;
  int32_t chain;
  uint32_t instruction, reserved;
} etf_open_span;

// A name is a FlatBuffer string behind two links of a search tree, so the writer copies the pool
// as it is. Its id is the distance from `length` to the end of the log; 0 is no name.
typedef struct ETF_MAY_ALIAS etf_name_entry {
  uint32_t links[2];
  uint32_t length;
  char text[];
} etf_name_entry;

#define ETF_NAME_LINKS_BYTES 8
#define ETF_NAME_ENTRY_BYTES(length) (sizeof(etf_name_entry) + ETF_ALIGN((length) + 1, 4))
// The first name of every log.
#define ETF_LOST_NAME_ID (ETF_NAME_ENTRY_BYTES(sizeof ETF_LOST_NAME - 1) - ETF_NAME_LINKS_BYTES)

// A record's first word. Bit 1 is clear in a short span, and set in all others, which keep their
// kind in bits 2-4, flags in bits 5-7 and their size in 8-byte words above that.
enum {
  ETF_HEAD_LONG = 2,
  ETF_RECORD_SHORT_SPAN = 0,
  ETF_RECORD_BLOCK = 0 << 2 | ETF_HEAD_LONG,
  ETF_RECORD_SPAN = 1 << 2 | ETF_HEAD_LONG,
  ETF_RECORD_DELEGATE = 2 << 2 | ETF_HEAD_LONG,
  ETF_RECORD_ALLOCATION = 3 << 2 | ETF_HEAD_LONG,
  ETF_RECORD_VALUE = 4 << 2 | ETF_HEAD_LONG,
  ETF_RECORD_ALLOCATOR = 5 << 2 | ETF_HEAD_LONG,
  ETF_RECORD_VOID = 6 << 2 | ETF_HEAD_LONG, // A value whose bytes the sink lost afterwards.
  ETF_RECORD_TAGGED = 7 << 2 | ETF_HEAD_LONG,
  ETF_HEAD_KIND = 31,
  ETF_HEAD_SETUP = 32,   // On a block.
  ETF_HEAD_SUPPLIED = 32 // On a delegate event: its times are not ours to map.
};

#define ETF_HEAD(kind, size_bytes) ((uint32_t)(kind) | (uint32_t)(size_bytes) << 5)

// The totals cover the records up to the next block, and let one walk write the dump.
typedef struct ETF_MAY_ALIAS etf_block_record {
  uint32_t head, name;
  int32_t bundled_input_index;
  uint32_t records_bytes, event_count, table_bytes, allocator_count;
  uint32_t section_bytes; // What its tagged records will take in the footer.
  uint64_t base; // Short spans count from here, until a long span moves the base to its end.
  // If `scale` is not 0, ticks = origin_ticks + (count - base) * scale / 2^32.
  uint64_t origin_ticks, scale;
} etf_block_record;

typedef struct ETF_MAY_ALIAS etf_span_record {
  uint32_t head, name;
  int32_t chain;
  uint32_t instruction;
  uint64_t start, end;
} etf_span_record;

// Followed by the metadata, zero-padded to the record's end.
typedef struct ETF_MAY_ALIAS etf_delegate_record {
  etf_span_record span;
  int32_t id;
  uint32_t id_name, reserved, metadata_bytes;
} etf_delegate_record;

#define ETF_DELEGATE_RECORD_BYTES(metadata_bytes)                                                  \
  ETF_ALIGN((uint32_t)sizeof(etf_delegate_record) + (metadata_bytes), 8)

typedef struct ETF_MAY_ALIAS etf_allocator_record {
  uint32_t head, name;
} etf_allocator_record;

typedef struct ETF_MAY_ALIAS etf_allocation_record {
  uint32_t head, allocator_id;
  uint64_t size_bytes;
} etf_allocation_record;

// All that is added to the format from version 2 on: what ETDump has no field for. A payload
// follows, zero-padded to the record's end. The writer copies it to the footer unread, and a reader
// skips tags that it does not know. format/tags.h lists them.
typedef struct ETF_MAY_ALIAS etf_tagged_record {
  uint32_t head, tag;
} etf_tagged_record;

#define ETF_TAGGED_RECORD_BYTES(payload_bytes)                                                     \
  ETF_ALIGN((uint32_t)sizeof(etf_tagged_record) + (payload_bytes), 8)
#define ETF_SECTION_BYTES(record_bytes) ((record_bytes) + 8)

// Tagged records about the whole log stand from here to records_begin, and are never evicted.
#define ETF_PREAMBLE_BEGIN                                                                         \
  ((uint32_t)(sizeof(etf_log_header) + sizeof(etf_open_span[ETF_MAX_OPEN_SPANS])))

ETF_INLINE uint32_t etf_preamble_bytes(const etf_log_header *log) {
  if (log->version == 1 || log->records_begin < ETF_PREAMBLE_BEGIN)
    return 0;
  return log->records_begin - ETF_PREAMBLE_BEGIN;
}

enum { ETF_OUTPUT_ABSENT, ETF_OUTPUT_FALSE, ETF_OUTPUT_TRUE };

// Followed by 8 bytes of scalar, or by `tensor_count` tensors.
typedef struct ETF_MAY_ALIAS etf_value_record {
  uint32_t head, name;
  int32_t chain;
  uint32_t instruction;
  int32_t id;
  uint32_t id_name;
  uint8_t tag;    // ETDump's ValueType.
  uint8_t member; // The etf_value_kind that follows: the same, unless a converted dump disagrees.
  uint8_t output, reserved;
  uint32_t tensor_count;
} etf_value_record;

typedef struct ETF_MAY_ALIAS etf_tensor_record {
  uint32_t dtype, rank;
  int64_t offset;
  int64_t dims[]; // Sizes, then strides.
} etf_tensor_record;

#define ETF_TENSOR_RECORD_BYTES(rank) (sizeof(etf_tensor_record) + 16 * (size_t)(rank))

_Static_assert(sizeof(etf_log_facts) == 96 && sizeof(etf_log_header) == 152, "stored format");
_Static_assert(sizeof(etf_detail_short_span) == 16 && sizeof(etf_open_span) == 16, "stored format");
_Static_assert(sizeof(etf_block_record) == 56 && sizeof(etf_span_record) == 32, "stored format");
_Static_assert(sizeof(etf_delegate_record) == 48 && sizeof(etf_value_record) == 32,
               "stored format");
_Static_assert(sizeof(etf_allocation_record) == 16 && sizeof(etf_tensor_record) == 16,
               "stored format");

// What each event's tables will take in the dump.
enum {
  ETF_SPAN_TABLE_BYTES = 40,

  ETF_ALLOCATION_TABLE_BYTES = 24,
  ETF_VALUE_TABLE_BYTES = 56,
  ETF_OUTPUT_TABLE_BYTES = 8,
  ETF_SCALAR_TABLE_BYTES = 16,
  ETF_TENSOR_TABLE_BYTES = 24
};
#define ETF_DELEGATE_TABLE_BYTES(record_bytes) ((record_bytes) + 16)
#define ETF_LIST_TABLE_BYTES(count) ETF_ALIGN(12 + 4 * (count), 8)

typedef struct ETF_MAY_ALIAS etf_record {
  uint32_t head;
} etf_record;

ETF_INLINE uint32_t etf_record_kind(const etf_record *record) {
  return record->head & ETF_HEAD_LONG ? record->head & ETF_HEAD_KIND : ETF_RECORD_SHORT_SPAN;
}

ETF_INLINE uint32_t etf_record_bytes(const etf_record *record) {
  return record->head & ETF_HEAD_LONG ? record->head >> 8 << 3 : sizeof(etf_detail_short_span);
}

ETF_INLINE uint32_t etf_short_span_name(const etf_detail_short_span *span) {
  return span->head & ~UINT32_C(3);
}

ETF_INLINE int32_t etf_short_span_chain(const etf_detail_short_span *span) {
  return (int32_t)(span->head & 1) - 1;
}

// A record can hold any etf_value_kind but a string.
ETF_INLINE bool etf_is_storable_kind(uint32_t kind) {
  return kind <= ETF_VALUE_TENSOR_LIST;
}

ETF_INLINE bool etf_kind_has_tensors(uint32_t kind) {
  return kind >= ETF_VALUE_TENSOR;
}

static inline uint32_t etf_value_table_bytes(const etf_value_record *value) {
  uint32_t bytes = ETF_VALUE_TABLE_BYTES + (value->output ? ETF_OUTPUT_TABLE_BYTES : 0);
  if (!etf_kind_has_tensors(value->member))
    return bytes + (value->member ? ETF_SCALAR_TABLE_BYTES : 0);
  if (value->member == ETF_VALUE_TENSOR_LIST)
    bytes += ETF_LIST_TABLE_BYTES(value->tensor_count);
  return bytes + value->tensor_count * ETF_TENSOR_TABLE_BYTES +
         etf_record_bytes((const etf_record *)value) - (uint32_t)sizeof *value;
}

// 0 for a record that is no event.
static inline uint32_t etf_record_table_bytes(const etf_record *record) {
  switch (etf_record_kind(record)) {
  case ETF_RECORD_SHORT_SPAN:
  case ETF_RECORD_SPAN:
    return ETF_SPAN_TABLE_BYTES;
  case ETF_RECORD_DELEGATE:
    return ETF_DELEGATE_TABLE_BYTES(etf_record_bytes(record));
  case ETF_RECORD_ALLOCATION:
    return ETF_ALLOCATION_TABLE_BYTES;
  case ETF_RECORD_VALUE:
    return etf_value_table_bytes((const etf_value_record *)record);
  default:
    return 0;
  }
}

ETF_INLINE const etf_tensor_record *etf_next_tensor(const etf_tensor_record *tensor) {
  return (const etf_tensor_record *)(tensor->dims + 2 * (size_t)tensor->rank);
}

#endif
