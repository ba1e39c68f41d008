// ETDump's field numbers, and etfast's footer, for the writer and the reader.
#ifndef ETF_FORMAT_ETDUMP_H
#define ETF_FORMAT_ETDUMP_H

#include "format/log.h"

#define ETF_DUMP_IDENTIFIER UINT32_C(0x30304445) // "ED00"
#define ETF_MAX_DUMP_BYTES UINT32_C(0x7ffffff0)  // FlatBuffers' offsets are signed 32-bit.

// A field's number is its place in its table in ExecuTorch's etdump_schema_flatcc.fbs.
enum { ETF_DUMP_VERSION, ETF_DUMP_RUN_DATA };
enum { ETF_RUN_NAME, ETF_RUN_BUNDLED_INPUT, ETF_RUN_ALLOCATORS, ETF_RUN_EVENTS };
enum { ETF_EVENT_FIELD_PROFILE, ETF_EVENT_FIELD_ALLOCATION, ETF_EVENT_FIELD_DEBUG };
enum {
  ETF_PROFILE_NAME,
  ETF_PROFILE_CHAIN,
  ETF_PROFILE_INSTRUCTION,
  ETF_PROFILE_ID,
  ETF_PROFILE_ID_NAME,
  ETF_PROFILE_METADATA,
  ETF_PROFILE_START,
  ETF_PROFILE_END
};
enum { ETF_ALLOCATION_ID, ETF_ALLOCATION_SIZE };
enum {
  ETF_DEBUG_CHAIN,
  ETF_DEBUG_INSTRUCTION,
  ETF_DEBUG_ENTRY,
  ETF_DEBUG_ID,
  ETF_DEBUG_ID_NAME,
  ETF_DEBUG_NAME
};
enum {
  ETF_FIELD_TAG,
  ETF_FIELD_TENSOR,
  ETF_FIELD_LIST,
  ETF_FIELD_INT,
  ETF_FIELD_FLOAT,
  ETF_FIELD_DOUBLE,
  ETF_FIELD_BOOL,
  ETF_FIELD_OUTPUT
};
enum { ETF_TENSOR_DTYPE, ETF_TENSOR_SIZES, ETF_TENSOR_STRIDES, ETF_TENSOR_OFFSET };

static inline bool etf_value_has_field(int32_t tag) {
  return tag != ETF_VALUE_NONE && etf_is_storable_kind((uint32_t)tag);
}

// The field of Value that holds a kind that has one.
static inline uint32_t etf_value_field(uint32_t kind) {
  static const uint8_t fields[] = {ETF_FIELD_TAG,   ETF_FIELD_INT,    ETF_FIELD_BOOL,
                                   ETF_FIELD_FLOAT, ETF_FIELD_DOUBLE, ETF_FIELD_TENSOR,
                                   ETF_FIELD_LIST};
  return fields[kind];
}

// In our dumps, the count of blocks stands here and their offsets follow it.
#define ETF_BLOCK_COUNT_POSITION 32

// The footer ends where the size prefix says that the dump does. No table points to it.
#define ETF_FOOTER_MAGIC UINT32_C(0x46465445) // "ETFF"
#define ETF_FOOTER_VERSION 2                  // Version 1 has no sections.

static inline bool etf_is_known_footer(uint32_t version) {
  return version == 1 || version == ETF_FOOTER_VERSION;
}

// One for each recorder, in the order of their blocks, followed by its open spans and sections.
typedef struct etf_footer_part {
  etf_log_facts facts;
  uint32_t names_back; // From this part back to the end of its name pool.
  uint32_t section_bytes;
} etf_footer_part;

// A tagged record of the log. Its payload follows, and has a multiple of 8 bytes.
typedef struct etf_footer_section {
  uint32_t tag, payload_bytes;
  uint32_t block; // Counted within the part; or ETF_WHOLE_PART.
  uint32_t reserved;
} etf_footer_section;

#define ETF_WHOLE_PART UINT32_MAX

_Static_assert(sizeof(etf_footer_section) == ETF_SECTION_BYTES(sizeof(etf_tagged_record)),
               "stored format");

typedef struct etf_footer_end {
  uint32_t part_count, footer_bytes, version, magic;
} etf_footer_end;

_Static_assert(sizeof(etf_footer_part) == 104 && sizeof(etf_footer_end) == 16, "stored format");

#endif
