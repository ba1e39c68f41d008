// One event's FlatBuffer tables. Each shape is fixed, so that all events share a few vtables.
#ifndef ETF_WRITE_TABLES_H
#define ETF_WRITE_TABLES_H

#include "format/etdump.h"
#include "write/output.h"

// A vtable is its own size, its table's size, and each field's place in the table or 0. The tables
// are written word by word, so their structs serve only to name those places.
#define ETF_VTABLE_SIZES(field_count, table) 4 + 2 * (field_count), sizeof(table)
#define ETF_PLACE(field, table, member) [2 + (field)] = offsetof(table, member)
// The same for a field that only some tables have.
#define ETF_PLACE_IF(is_present, field, table, member)                                             \
  [2 + (field)] = (is_present) ? offsetof(table, member) : 0

// Two entries of a vtable, as one word.
#define ETF_HALVES(first, second) ((uint32_t)(first) | (uint32_t)(second) << 16)

typedef struct etf_holder_table {
  uint32_t vtable, only_field;
} etf_holder_table;

#define ETF_HOLDER_VTABLE(field)                                                                   \
  {ETF_VTABLE_SIZES((field) + 1, etf_holder_table), ETF_PLACE(field, etf_holder_table, only_field)}

typedef struct etf_shared_vtables {
  uint16_t first_field[4];  // Event.profile_event, Allocator, TensorList and the output flag.
  uint16_t second_field[4]; // Event.allocation_event.
  uint16_t allocation[4];
  uint16_t span[2][10];     // By whether it has a name.
  uint16_t delegate[4][10]; // By whether it has a name (1) and a string id (2).
} etf_shared_vtables;

typedef struct etf_fixed_value_vtables {
  uint16_t third_field[6]; // Event.debug_event.
  uint16_t scalar[4];
  uint16_t tensor[6];
  uint16_t debug[4][8]; // By whether it has a name (1) and a string id (2).
} etf_fixed_value_vtables;

// These follow the others, in dumps that hold values.
typedef struct etf_value_vtables {
  etf_fixed_value_vtables fixed;
  uint16_t value[7][2][10]; // By etf_value_kind, and whether it has the output flag.
} etf_value_vtables;

#define ETF_VTABLE(member) ((uint32_t)offsetof(etf_shared_vtables, member))

void etf_put_shared_vtables(etf_output *out);

// Writes the tables of the block's events. In memory, `slots` is the vector that points to them,
// which is filled in the same walk; otherwise it is null.
void etf_put_events(etf_output *out, const etf_block_record *block, etf_walk *walk, uint8_t *slots);

// Weak where size counts: the linker then takes these from the archive only if the firmware logs
// values, which it learns from the reference in record/values.c.
#if ETF_FAVOUR_SPEED
#define ETF_IF_VALUES_ARE_LOGGED
#else
#define ETF_IF_VALUES_ARE_LOGGED __attribute__((weak))
#endif
ETF_IF_VALUES_ARE_LOGGED void etf_put_value_vtables(etf_output *out);
ETF_IF_VALUES_ARE_LOGGED void etf_put_value(etf_output *out, const etf_value_record *value);

#endif
