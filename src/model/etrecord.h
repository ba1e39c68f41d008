// What an ETRecord says of a model's layers, from the table that python/etfast/_etrecord.py makes.
#ifndef ETF_MODEL_ETRECORD_H
#define ETF_MODEL_ETRECORD_H

#include "base/dictionary.h"
#include "base/error.h"

// Each may be absent. The module is a path such as "blocks.0.mlp", and "" for the model itself.
typedef struct etf_layer {
  etf_text module, type, source;
  etf_text origin; // The PyTorch function that was called, such as "conv2d".
} etf_layer;

// Of one instruction, of a module, or of the graph's nodes with one debug handle.
typedef struct etf_origin {
  etf_layer layer;
  etf_text operators;     // Such as "convolution", with spaces between.
  etf_text heavy_handles; // A delegate has these in their place: of its convolutions and products.
  uint64_t weights;       // The elements in its weight, or 0.
  uint64_t calls;         // Only of a module.
  bool is_delegate;
} etf_origin;

typedef struct etf_recorded_method {
  etf_text name;
  int64_t last_instruction; // Of those that it describes; -1 if there are none.
  bool has_lowered_part;    // It was lowered before the record was made, so its handles are others.
} etf_recorded_method;

typedef struct etf_etrecord {
  ETF_ARRAY(etf_recorded_method) methods;
  ETF_ARRAY(etf_origin) origins;
  etf_dictionary keys, modules, node_names;
  ETF_ARRAY(etf_text) module_types;
  bool has_lowered_part;
} etf_etrecord;

// It points into the table. Close it whatever this returns. The message does not name the file.
etf_status etf_etrecord_parse(etf_etrecord *record, etf_text table, etf_error *error);
void etf_etrecord_close(etf_etrecord *record);

// All are null, or absent, if the record does not say.
const etf_recorded_method *etf_etrecord_method(const etf_etrecord *record, etf_text name);
const etf_origin *etf_origin_of_instruction(const etf_etrecord *record,
                                            const etf_recorded_method *method, int32_t index);
const etf_origin *etf_origin_of_handle(const etf_etrecord *record,
                                       const etf_recorded_method *method, uint32_t handle);
// Only a record with a QNN delegate names its nodes.
const etf_origin *etf_origin_of_node(const etf_etrecord *record, const etf_recorded_method *method,
                                     etf_text name);
etf_text etf_etrecord_module_type(const etf_etrecord *record, etf_text module);

// How often the method calls it. A container that is never called itself counts once.
uint64_t etf_etrecord_module_calls(const etf_etrecord *record, const etf_recorded_method *method,
                                   etf_text module);

// It is in a `no_grad` or `autocast` block, whose layers the record does not tell apart.
static inline bool etf_is_hidden_in_block(etf_layer layer) {
  return etf_text_is(layer.origin, "no_grad") || etf_text_is(layer.origin, "autocast");
}

// What the two have in common; the rest is absent.
etf_layer etf_layers_share(etf_layer a, etf_layer b);

#endif
