// The tables of logged values.
#include "write/tables.h"

#define VALUE_VTABLE(member)                                                                       \
  ((uint32_t)(sizeof(etf_shared_vtables) + offsetof(etf_value_vtables, member)))

enum { DEBUG_VTABLE_BYTES = sizeof(uint16_t[8]), VALUE_VTABLE_BYTES = sizeof(uint16_t[10]) };

typedef struct debug_table {
  uint32_t vtable, instruction;
  uint64_t chain;
  uint32_t entry, id, id_name, name;
} debug_table;

typedef struct value_table {
  uint32_t vtable, tag, member, output;
} value_table;

typedef struct scalar_table {
  uint32_t vtable, padding;
  uint64_t value;
} scalar_table;

typedef struct tensor_table {
  uint32_t vtable, dtype;
  uint64_t offset;
  uint32_t sizes, strides;
} tensor_table;

#define DEBUG_VTABLE(has_name, has_id_name)                                                        \
  {ETF_VTABLE_SIZES(ETF_DEBUG_NAME + 1, debug_table),                                              \
   ETF_PLACE(ETF_DEBUG_CHAIN, debug_table, chain),                                                 \
   ETF_PLACE(ETF_DEBUG_INSTRUCTION, debug_table, instruction),                                     \
   ETF_PLACE(ETF_DEBUG_ENTRY, debug_table, entry),                                                 \
   ETF_PLACE(ETF_DEBUG_ID, debug_table, id),                                                       \
   ETF_PLACE_IF(has_id_name, ETF_DEBUG_ID_NAME, debug_table, id_name),                             \
   ETF_PLACE_IF(has_name, ETF_DEBUG_NAME, debug_table, name)}

// These are worked out, since a table of them would take more flash.
static void put_value_vtable(etf_output *out, uint32_t kind, bool has_output) {
  uint16_t places[ETF_FIELD_OUTPUT + 1];
  etf_zero(places, sizeof places);
  places[etf_value_field(kind)] = offsetof(value_table, member);
  places[ETF_FIELD_TAG] = offsetof(value_table, tag);
  places[ETF_FIELD_OUTPUT] = has_output ? offsetof(value_table, output) : 0;
  etf_put32(out, ETF_HALVES(VALUE_VTABLE_BYTES, sizeof(value_table)));
  etf_put_words(out, places, sizeof places);
}

void etf_put_value_vtables(etf_output *out) {
  static const etf_fixed_value_vtables fixed = {
      .third_field = ETF_HOLDER_VTABLE(ETF_EVENT_FIELD_DEBUG),
      .scalar = {ETF_VTABLE_SIZES(1, scalar_table), ETF_PLACE(0, scalar_table, value)},
      .tensor = {ETF_VTABLE_SIZES(ETF_TENSOR_OFFSET + 1, tensor_table),
                 ETF_PLACE(ETF_TENSOR_DTYPE, tensor_table, dtype),
                 ETF_PLACE(ETF_TENSOR_SIZES, tensor_table, sizes),
                 ETF_PLACE(ETF_TENSOR_STRIDES, tensor_table, strides),
                 ETF_PLACE(ETF_TENSOR_OFFSET, tensor_table, offset)},
      .debug = {DEBUG_VTABLE(false, false), DEBUG_VTABLE(true, false), DEBUG_VTABLE(false, true),
                DEBUG_VTABLE(true, true)}};
  _Static_assert(sizeof(etf_value_vtables) % 8 == 0, "tables follow at a multiple of 8");
  etf_put_words(out, &fixed, sizeof fixed);
  for (uint32_t kind = 0; etf_is_storable_kind(kind); kind++) {
    put_value_vtable(out, kind, false);
    put_value_vtable(out, kind, true);
  }
}

static void put_tensor(etf_output *out, const etf_tensor_record *tensor) {
  uint32_t dims_bytes = 8 * tensor->rank;
  etf_put_table(out, VALUE_VTABLE(fixed.tensor));
  etf_put32(out, tensor->dtype);
  etf_put64(out, (uint64_t)tensor->offset + (tensor->offset < 0 ? 0 : out->view->tensor_base));
  etf_put32(out, 12);
  etf_put32(out, 16 + dims_bytes);
  for (size_t vector = 0; vector < 2; vector++) {
    etf_put32(out, 0);
    etf_put32(out, tensor->rank);
    etf_put_words(out, tensor->dims + vector * tensor->rank, dims_bytes);
  }
}

static void put_list(etf_output *out, const etf_value_record *value) {
  uint32_t position = out->position + ETF_LIST_TABLE_BYTES(value->tensor_count);
  etf_put_holder(out, ETF_VTABLE(first_field));
  etf_put32(out, value->tensor_count);
  const etf_tensor_record *tensor = (const etf_tensor_record *)(value + 1);
  for (uint32_t i = 0; i < value->tensor_count; i++, tensor = etf_next_tensor(tensor)) {
    etf_put_offset(out, position);
    position += ETF_TENSOR_TABLE_BYTES + (uint32_t)ETF_TENSOR_RECORD_BYTES(tensor->rank);
  }
  etf_put_padding(out);
}

void etf_put_value(etf_output *out, const etf_value_record *value) {
  bool has_output = value->output != ETF_OUTPUT_ABSENT;
  etf_put_holder(out, VALUE_VTABLE(fixed.third_field));
  etf_put_table(out, VALUE_VTABLE(fixed.debug) + DEBUG_VTABLE_BYTES * ((value->name ? 1U : 0U) +
                                                                       (value->id_name ? 2U : 0U)));
  etf_put32(out, value->instruction);
  etf_put64(out, (uint64_t)(int64_t)value->chain);
  etf_put32(out, 16);
  etf_put32(out, (uint32_t)value->id);
  etf_put_name(out, value->id_name);
  etf_put_name(out, value->name);

  etf_put_table(out, VALUE_VTABLE(value) + VALUE_VTABLE_BYTES * (2U * value->member + has_output));
  etf_put32(out, value->tag);
  etf_put32(out, 8 + (has_output ? ETF_OUTPUT_TABLE_BYTES : 0));
  etf_put32(out, 4);
  if (has_output) {
    etf_put_table(out, ETF_VTABLE(first_field));
    etf_put32(out, value->output == ETF_OUTPUT_TRUE);
  }

  if (value->member == ETF_VALUE_TENSOR_LIST) {
    put_list(out, value);
  } else if (value->member != ETF_VALUE_NONE && value->member != ETF_VALUE_TENSOR) {
    etf_put_table(out, VALUE_VTABLE(fixed.scalar));
    etf_put32(out, 0);
    etf_put_words(out, value + 1, 8);
  }
  const etf_tensor_record *tensor = (const etf_tensor_record *)(value + 1);
  for (uint32_t i = 0; i < value->tensor_count; i++, tensor = etf_next_tensor(tensor))
    put_tensor(out, tensor);
}

#if !ETF_FAVOUR_SPEED
const char etf_value_tables_anchor = 0;
#endif
