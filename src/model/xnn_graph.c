// Reads the backend's schema.fbs, as untrusted input.
#include "model/xnn_graph.h"

#include "base/flatbuffer.h"
#include "format/bytes.h"

#include <stdlib.h>

// A field's number is its place in its table; a union takes two, its tag first.
enum { GRAPH_NODES = 1, GRAPH_VALUES = 2, GRAPH_CONSTANTS = 8, CONSTANT_NAME = 2 };
enum { UNION_TAG, UNION_MEMBER, NODE_HANDLE, NODE_RANGE };
enum { VALUE_QUANTIZED = 2, QUANTIZED_TENSOR = 0 };
enum { TENSOR_DTYPE = 0, TENSOR_DIMS = 2, TENSOR_CONSTANT = 3, TENSOR_ID = 6 };
enum { GRAPH_OFFSET_AT = 10, GRAPH_SIZE_AT = 14, HEADER_BYTES = 18, INSERTED_HANDLE = 65535 };

static const char *dtype_name(uint64_t dtype) {
  static const char *const names[] = {"unknown", "float32", "float16", "qint8",   "quint8",
                                      "qint32",  "qcint8",  "qcint32", "qcint4",  "qdint8",
                                      "qbint4",  "qpint8",  "int32",   "float32", "bfloat16"};
  return names[dtype < ETF_COUNT_OF(names) ? dtype : 0];
}

// Old blobs have no header, and are the FlatBuffer itself.
static etf_text flatbuffer_of(etf_text blob) {
  if (blob.size_bytes < HEADER_BYTES || !etf_text_has_at(blob, 4, "XH00"))
    return blob;
  const uint64_t offset = etf_load32((const uint8_t *)blob.data + GRAPH_OFFSET_AT),
                 size_bytes = etf_load32((const uint8_t *)blob.data + GRAPH_SIZE_AT);
  return offset + size_bytes <= blob.size_bytes ? (etf_text){blob.data + offset, (size_t)size_bytes}
                                                : (etf_text){0};
}

// It is empty for another format.
static etf_fb graph_of(etf_text blob) {
  const etf_text bytes = flatbuffer_of(blob);
  if (!etf_text_has_at(bytes, 4, "XN00") && !etf_text_has_at(bytes, 4, "XN01"))
    return (etf_fb){0};
  return (etf_fb){(const uint8_t *)bytes.data, (uint32_t)ETF_MIN(bytes.size_bytes, INT32_MAX)};
}

// Ids count from 0 without gaps, in whatever order.
static void parse_value(etf_xnn_graph *graph, etf_fb *fb, etf_fb_table value) {
  etf_fb_table tensor = etf_fb_child(fb, value, UNION_MEMBER);
  const uint64_t tag = etf_fb_scalar(fb, value, UNION_TAG, 1, 0);
  if (tag > VALUE_QUANTIZED)
    return;
  if (tag == VALUE_QUANTIZED)
    tensor = etf_fb_child(fb, tensor, QUANTIZED_TENSOR);
  const uint64_t id = etf_fb_scalar(fb, tensor, TENSOR_ID, 4, 0);
  const etf_fb_vector dims = etf_fb_vector_of(fb, tensor, TENSOR_DIMS, 4);
  if (tensor.at && id < graph->values.count && dims.count <= ETF_MAX_RANK)
    graph->values.items[id] = (etf_xnn_value){
        dtype_name(etf_fb_scalar(fb, tensor, TENSOR_DTYPE, 2, 0)), fb->data + dims.at, dims.count,
        etf_fb_scalar(fb, tensor, TENSOR_CONSTANT, 4, 0) != 0};
}

static uint32_t value_at(const etf_xnn_graph *graph, etf_fb *fb, etf_fb_table fields,
                         uint32_t field) {
  const uint64_t id = etf_fb_scalar(fb, fields, field, 4, 0);
  return id < graph->values.count && graph->values.items[id].dtype ? (uint32_t)id : ETF_NONE;
}

static etf_xnn_node parse_node(const etf_xnn_graph *graph, etf_fb *fb, etf_fb_table table) {
  const etf_xnn_type *type = etf_xnn_type_of((uint32_t)etf_fb_scalar(fb, table, UNION_TAG, 1, 0));
  const uint32_t handle = (uint32_t)etf_fb_scalar(fb, table, NODE_HANDLE, 4, 0);
  etf_xnn_node node = {.type = type,
                       .handle = handle == INSERTED_HANDLE ? ETF_NONE : handle,
                       .has_range = etf_fb_target(fb, table, NODE_RANGE) != 0};
  const etf_fb_table fields = etf_fb_child(fb, table, UNION_MEMBER);
  for (uint32_t i = 0; i < ETF_XNN_MAX_INPUTS; i++)
    node.inputs[i] = type && i < type->input_count
                         ? value_at(graph, fb, fields, type->first_input + i)
                         : ETF_NONE;
  node.output = type ? value_at(graph, fb, fields, type->output) : ETF_NONE;
  return node;
}

bool etf_xnn_graph_parse(etf_xnn_graph *graph, etf_text blob) {
  *graph = (etf_xnn_graph){0};
  etf_fb fb = graph_of(blob);
  const etf_fb_table root = etf_fb_root(&fb);
  const etf_fb_vector nodes = etf_fb_vector_of(&fb, root, GRAPH_NODES, 4),
                      values = etf_fb_vector_of(&fb, root, GRAPH_VALUES, 4);
  if (!ETF_RESERVE(graph->nodes, nodes.count) || !ETF_RESERVE(graph->values, values.count))
    return false;
  while (graph->values.count < values.count)
    graph->values.items[graph->values.count++] = (etf_xnn_value){0};
  for (size_t i = 0; i < values.count; i++)
    parse_value(graph, &fb, etf_fb_item(&fb, values.at, i));
  for (size_t i = 0; i < nodes.count; i++)
    graph->nodes.items[i] = parse_node(graph, &fb, etf_fb_item(&fb, nodes.at, i));
  graph->nodes.count = fb.damaged ? 0 : nodes.count;
  return true;
}

void etf_xnn_graph_free(etf_xnn_graph *graph) {
  free(graph->nodes.items);
  free(graph->values.items);
}

bool etf_xnn_needs_other_weights(etf_text blob, const etf_dictionary *names) {
  etf_fb fb = graph_of(blob);
  const etf_fb_vector constants = etf_fb_vector_of(&fb, etf_fb_root(&fb), GRAPH_CONSTANTS, 4);
  for (size_t i = 0; i < constants.count; i++) {
    const etf_text name = etf_fb_string(&fb, etf_fb_item(&fb, constants.at, i), CONSTANT_NAME);
    if (name.size_bytes && etf_dictionary_find(names, name) == ETF_NONE)
      return !fb.damaged;
  }
  return false;
}

uint64_t etf_xnn_elements(const etf_xnn_graph *graph, uint32_t value) {
  uint64_t count = value != ETF_NONE;
  for (size_t i = 0; count && i < graph->values.items[value].rank; i++)
    count *= etf_load32(graph->values.items[value].dims + 4 * i);
  return count;
}
