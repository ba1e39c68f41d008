// The tables of logged values.
#include "format/etdump.h"
#include "write/tables.h"

#define VALUE_VTABLE(member)                                                                       \
  ((uint32_t)(sizeof(etf_shared_vtables) + offsetof(etf_value_vtables, member)))

enum { DEBUG_VTABLE_BYTES = sizeof(uint16_t[8]), VALUE_VTABLE_BYTES = sizeof(uint16_t[10]) };

// DebugEvent: vtable 0, instruction 4, chain 8, entry 16, id 20, string id 24, name 28.
#define DEBUG_VTABLE(name, id_name) 16, 32, 8, 4, 16, 20, id_name, name

void etf_put_value_vtables(etf_output *out) {
  static const uint16_t fixed[] = {10,
                                   8,
                                   0,
                                   0,
                                   4,
                                   0, // third_field
                                   6,
                                   16,
                                   8,
                                   0, // scalar: the value at 8
                                   12,
                                   24,
                                   4,
                                   16,
                                   20,
                                   8, // tensor: dtype 4, offset 8, sizes 16, strides 20
                                   DEBUG_VTABLE(0, 0),
                                   DEBUG_VTABLE(28, 0),
                                   DEBUG_VTABLE(0, 24),
                                   DEBUG_VTABLE(28, 24)};
  _Static_assert(sizeof fixed == offsetof(etf_value_vtables, value), "one layout");
  _Static_assert(sizeof(etf_value_vtables) % 8 == 0, "tables follow at a multiple of 8");
  etf_put_words(out, fixed, sizeof fixed);
  // Value: vtable 0, tag 4, member 8, output 12.
  for (uint32_t variant = 0; variant < 2 * (ETF_VALUE_TENSOR_LIST + 1); variant++) {
    uint16_t fields[ETF_FIELD_OUTPUT + 1];
    etf_zero(fields, sizeof fields);
    fields[etf_value_field(variant / 2)] = 8;
    fields[ETF_FIELD_TAG] = 4;
    fields[ETF_FIELD_OUTPUT] = variant % 2 ? 12 : 0;
    etf_put32(out, VALUE_VTABLE_BYTES | 16 << 16);
    etf_put_words(out, fields, sizeof fields);
  }
}

static void put_tensor(etf_output *out, const etf_tensor_record *tensor) {
  uint32_t dims_bytes = 8 * tensor->rank;
  etf_put_table(out, VALUE_VTABLE(tensor));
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
  etf_put_holder(out, VALUE_VTABLE(third_field));
  etf_put_table(out, VALUE_VTABLE(debug) + DEBUG_VTABLE_BYTES * ((value->name ? 1U : 0U) +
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
    etf_put_table(out, VALUE_VTABLE(scalar));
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
