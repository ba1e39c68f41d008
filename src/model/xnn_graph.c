// Reads the backend's schema.fbs, as untrusted input.
#include "model/xnn_graph.h"

#include "base/flatbuffer.h"
#include "format/bytes.h"
#include "model/values.h"
#include "model/xnn_schema.h"

#include <math.h>
#include <stdlib.h>

enum { NONE = -1 };
static const struct dtype {
  const char *name;
  double size_bytes;
  int32_t stored_as;
} dtypes[] = {{"unknown", NAN, NONE}, {"float32", 4, ETF_FLOAT32}, {"float16", 2, ETF_FLOAT16},
              {"qint8", 1, ETF_INT8}, {"quint8", 1, ETF_UINT8},    {"qint32", 4, NONE},
              {"qcint8", 1, NONE},    {"qcint32", 4, NONE},        {"qcint4", 0.5, NONE},
              {"qdint8", 1, NONE},    {"qbint4", 0.5, NONE},       {"qpint8", 1, NONE},
              {"int32", 4, NONE},     {"float32", 4, NONE},        {"bfloat16", 2, ETF_BFLOAT16}};

// Old blobs have no header, and are the FlatBuffer itself.
static etf_text flatbuffer_of(etf_text blob) {
  if (blob.size_bytes < HEADER_BYTES || !etf_text_has_at(blob, 4, "XH00"))
    return blob;
  const uint64_t offset = etf_load32((const uint8_t *)blob.data + GRAPH_OFFSET_AT),
                 size_bytes = etf_load32((const uint8_t *)blob.data + GRAPH_SIZE_AT);
  return offset + size_bytes <= blob.size_bytes ? (etf_text){blob.data + offset, (size_t)size_bytes}
                                                : (etf_text){0};
}

etf_fb etf_xnn_flatbuffer(etf_text blob) {
  const etf_text bytes = flatbuffer_of(blob);
  if (!etf_text_has_at(bytes, 4, "XN00") && !etf_text_has_at(bytes, 4, "XN01"))
    return (etf_fb){0};
  return (etf_fb){(const uint8_t *)bytes.data, (uint32_t)ETF_MIN(bytes.size_bytes, INT32_MAX)};
}

// A group's scale is kept in 16 bits. Older graphs hold the scales, and newer ones their count.
static double scale_bytes(etf_fb *fb, etf_fb_table quantized) {
  const uint64_t tag = etf_fb_scalar(fb, quantized, QUANTIZED_TAG, 1, 0);
  if (tag != PER_CHANNEL && tag != PER_GROUP)
    return 0;
  const etf_fb_table parameters = etf_fb_child(fb, quantized, QUANTIZED_PARAMETERS);
  const uint64_t count = etf_fb_scalar(
      fb, parameters, tag == PER_GROUP ? GROUP_SCALE_COUNT : CHANNEL_SCALE_COUNT, 4, 0);
  return (tag == PER_GROUP ? 2 : 4) *
         (double)(count ? count : etf_fb_vector_of(fb, parameters, SCALES, 4).count);
}

static void read_scale(etf_xnn_value *value, etf_fb *fb, etf_fb_table quantized) {
  if (etf_fb_scalar(fb, quantized, QUANTIZED_TAG, 1, 0) != PER_TENSOR)
    return;
  const etf_fb_table parameters = etf_fb_child(fb, quantized, QUANTIZED_PARAMETERS);
  const int32_t bits = etf_fb_int(fb, parameters, PER_TENSOR_SCALE, 0);
  memcpy(&value->scale, &bits, sizeof value->scale);
  value->zero_point = etf_fb_int(fb, parameters, PER_TENSOR_ZERO_POINT, 0);
}

// Ids count from 0 without gaps, in whatever order.
static void parse_value(etf_xnn_graph *graph, etf_fb *fb, etf_fb_table value) {
  const etf_fb_table member = etf_fb_child(fb, value, UNION_MEMBER);
  const uint64_t tag = etf_fb_scalar(fb, value, UNION_TAG, 1, 0);
  if (tag > VALUE_QUANTIZED)
    return;
  const etf_fb_table tensor =
      tag == VALUE_QUANTIZED ? etf_fb_child(fb, member, QUANTIZED_TENSOR) : member;
  const uint64_t id = etf_fb_scalar(fb, tensor, TENSOR_ID, 4, 0),
                 flags = etf_fb_scalar(fb, tensor, TENSOR_FLAGS, 4, 0),
                 code = etf_fb_scalar(fb, tensor, TENSOR_DTYPE, 2, 0);
  const etf_fb_vector dims = etf_fb_vector_of(fb, tensor, TENSOR_DIMS, 4);
  if (!tensor.at || id >= graph->values.count || dims.count > ETF_MAX_RANK)
    return;
  const struct dtype *dtype = &dtypes[code < ETF_COUNT_OF(dtypes) ? code : 0];
  graph->values.items[id] = (etf_xnn_value){
      .dtype = dtype->name,
      .dims = fb->data + dims.at,
      .rank = dims.count,
      .stored_as = dtype->stored_as,
      .argument = (uint32_t)etf_fb_scalar(fb, tensor, TENSOR_EXTERNAL_ID, 4, 0),
      .pointer_at = tag == VALUE_QUANTIZED ? etf_fb_field(fb, member, QUANTIZED_TENSOR, 4)
                                           : etf_fb_field(fb, value, UNION_MEMBER, 4),
      .is_constant = etf_fb_scalar(fb, tensor, TENSOR_CONSTANT, 4, 0) != 0,
      .is_input = flags & FLAG_INPUT,
      .is_output = flags & FLAG_OUTPUT,
      .size_bytes = dtype->size_bytes * (double)etf_count_elements(fb->data + dims.at, dims.count)};
  if (tag == VALUE_QUANTIZED)
    read_scale(&graph->values.items[id], fb, member);
  // A bias's scales follow from the others.
  if (tag == VALUE_QUANTIZED && dtype->size_bytes <= 1)
    graph->values.items[id].size_bytes += scale_bytes(fb, member);
}

// Such as 231 for (0, 2, 3, 1); 0 unless it has four dimensions.
static uint32_t digits_of(etf_fb *fb, etf_fb_table transpose) {
  const etf_fb_vector order = etf_fb_vector_of(fb, transpose, TRANSPOSE_PERMUTATION, 4);
  uint32_t digits = 0;
  for (size_t i = 0; order.count == 4 && i < 4; i++)
    digits = 10 * digits + etf_load32(fb->data + order.at + 4 * i);
  return digits;
}

static uint32_t value_at(const etf_xnn_graph *graph, etf_fb *fb, etf_fb_table fields,
                         uint32_t field) {
  const uint64_t id = etf_fb_scalar(fb, fields, field, 4, 0);
  return id < graph->values.count && graph->values.items[id].dtype ? (uint32_t)id : ETF_NONE;
}

// Both kinds of node start with these fields.
static void read_window(etf_xnn_node *node, etf_fb *fb, etf_fb_table fields) {
  enum {
    TOP,
    RIGHT,
    BOTTOM,
    LEFT,
    KERNEL,
    STRIDE = KERNEL + 2,
    DILATION = STRIDE + 2,
    COUNT = DILATION + 2
  };
  uint32_t numbers[COUNT];
  for (uint32_t i = 0; i < COUNT; i++)
    numbers[i] = (uint32_t)etf_fb_scalar(fb, fields, i, 4, 0);
  for (size_t i = 0; i < 2; i++) {
    node->window[i].padding = i ? numbers[LEFT] + numbers[RIGHT] : numbers[TOP] + numbers[BOTTOM];
    node->window[i].span = (numbers[KERNEL + i] - 1) * ETF_MAX(numbers[DILATION + i], 1) + 1;
    node->window[i].stride = numbers[STRIDE + i];
  }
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
  const bool has_bias =
      type && type->traits & ETF_XNN_HEAVY && type->output == type->first_input + 3;
  node.bias = has_bias ? value_at(graph, fb, fields, type->output - 1U) : ETF_NONE;
  const uint32_t order = type && type->traits & ETF_XNN_PERMUTES ? digits_of(fb, fields) : 0;
  node.moves_channels = order == 231 || order == 312;
  node.puts_channels_last = order == 231;
  if (type && type->traits & (ETF_XNN_PERMUTES | ETF_XNN_RESHAPES)) {
    const etf_fb_vector list = etf_fb_vector_of(fb, fields, TRANSPOSE_PERMUTATION, 4);
    node.order = fb->data + list.at;
    node.order_count = list.count;
  }
  if (type && type->traits & (ETF_XNN_CONVOLUTION | ETF_XNN_POOLS) &&
      !(type->traits & ETF_XNN_TRANSPOSED))
    read_window(&node, fb, fields);
  return node;
}

bool etf_parse_xnn_graph(etf_xnn_graph *graph, etf_text blob) {
  *graph = (etf_xnn_graph){0};
  etf_fb fb = etf_xnn_flatbuffer(blob);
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

bool etf_read_xnn_graph(etf_xnn_graph *graph, const etf_program *program,
                        const etf_instruction *call, size_t *items_so_far) {
  const bool may_read = *items_so_far <= program->input.size_bytes / 4 + 1000000;
  const bool ok = etf_parse_xnn_graph(graph, may_read ? call->blob : (etf_text){0});
  *items_so_far += graph->nodes.capacity + graph->values.count;
  return ok;
}

void etf_xnn_graph_free(etf_xnn_graph *graph) {
  free(graph->nodes.items);
  free(graph->values.items);
  free((void *)graph->resized);
}

uint32_t etf_xnn_output_count(etf_text blob) {
  etf_fb fb = etf_xnn_flatbuffer(blob);
  return etf_fb_vector_of(&fb, etf_fb_root(&fb), GRAPH_OUTPUTS, 4).count;
}

bool etf_xnn_weight_at(etf_text blob, size_t index, etf_xnn_weight *weight) {
  etf_fb fb = etf_xnn_flatbuffer(blob);
  const etf_fb_vector constants = etf_fb_vector_of(&fb, etf_fb_root(&fb), GRAPH_CONSTANTS, 4);
  if (index >= constants.count)
    return false;
  const etf_fb_table constant = etf_fb_item(&fb, constants.at, index);
  *weight = (etf_xnn_weight){etf_fb_string(&fb, constant, CONSTANT_NAME),
                             etf_fb_scalar(&fb, constant, CONSTANT_SIZE, 8, 0)};
  return !fb.damaged;
}

bool etf_xnn_needs_other_weights(etf_text blob, const etf_dictionary *names) {
  etf_xnn_weight weight;
  for (size_t i = 0; etf_xnn_weight_at(blob, i, &weight); i++)
    if (weight.name.size_bytes && etf_dictionary_find(names, weight.name) == ETF_NONE)
      return true;
  return false;
}

uint64_t etf_xnn_elements(const etf_xnn_graph *graph, uint32_t value) {
  if (value == ETF_NONE)
    return 0;
  return etf_count_elements(graph->values.items[value].dims, graph->values.items[value].rank);
}
