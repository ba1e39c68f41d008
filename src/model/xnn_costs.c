// The work of XNNPACK's operators, from its graph.
#include "model/cost.h"

#include "model/values.h"

static const etf_xnn_value *value_at(const etf_xnn_graph *graph, uint32_t index) {
  static const etf_xnn_value absent = {.dtype = ""};
  return index == ETF_NONE ? &absent : &graph->values.items[index];
}

static double size_of(const etf_xnn_value *value, int axis) {
  return etf_size_at(value->dims, value->rank, axis);
}

static double elements_of(const etf_xnn_graph *graph, uint32_t value) {
  return value == ETF_NONE ? NAN : (double)etf_xnn_elements(graph, value);
}

static double bytes_of(const etf_xnn_graph *graph, uint32_t value) {
  return value == ETF_NONE ? NAN : graph->values.items[value].size_bytes;
}

static bool is_float(const etf_xnn_value *value) {
  return strstr(value->dtype, "float") != NULL;
}

static double flops_of(const etf_xnn_graph *graph, const etf_xnn_node *node) {
  const unsigned traits = node->type->traits;
  const uint32_t input = node->inputs[0], weight = node->inputs[1];
  if (traits & ETF_XNN_ATTENTION)
    return 2 * size_of(value_at(graph, weight), -2) *
           (elements_of(graph, input) + elements_of(graph, node->output));
  if (!(traits & ETF_XNN_CONVOLUTION))
    return 2 * elements_of(graph, node->output) * size_of(value_at(graph, input), -1);
  const uint32_t image = traits & ETF_XNN_TRANSPOSED ? input : node->output;
  return 2 * elements_of(graph, image) * elements_of(graph, weight) /
         size_of(value_at(graph, image), -1);
}

static unsigned arithmetic_of(const etf_xnn_value *input, const etf_xnn_value *weight) {
  if (!is_float(input))
    return ETF_IN_INTEGERS;
  if (!is_float(weight))
    return ETF_IN_OTHER;
  return strcmp(input->dtype, "float32") == 0 ? ETF_IN_FLOAT32 : ETF_IN_16_BITS;
}

// Dynamic quantization is a part of the product behind it, and a transpose is the model's own
// unless it moves an image's channels.
static etf_work_kind kind_of(const etf_xnn_graph *graph, const etf_xnn_node *node) {
  const etf_xnn_value *from = value_at(graph, node->inputs[0]), *to = value_at(graph, node->output);
  if (node->type->traits & (ETF_XNN_HEAVY | ETF_XNN_ATTENTION))
    return ETF_WORK_HEAVY;
  if (node->moves_channels && node->handle == ETF_NONE)
    return ETF_WORK_LAYOUT;
  if (!(node->type->traits & ETF_XNN_CONVERTS) || strcmp(to->dtype, "qdint8") == 0 ||
      strcmp(to->dtype, "qpint8") == 0)
    return ETF_WORK_LIGHT;
  return is_float(from) && is_float(to) ? ETF_WORK_DTYPE : ETF_WORK_QUANTIZE;
}

static etf_cost node_cost(const etf_xnn_graph *graph, const etf_xnn_node *node) {
  if (!node->type)
    return ETF_UNKNOWN_COST;
  etf_cost cost = {.bytes = bytes_of(graph, node->output),
                   .kind = kind_of(graph, node),
                   .constancy = value_at(graph, node->output)->is_fixed ? ETF_FOLDABLE : ETF_VARIES,
                   .writes_output = value_at(graph, node->output)->is_output};
  for (size_t i = 0; i < node->type->input_count; i++) {
    cost.reads_input |= value_at(graph, node->inputs[i])->is_input;
    if (!i || node->inputs[i] != node->inputs[0])
      cost.bytes += bytes_of(graph, node->inputs[i]);
  }
  if (node->type->traits & (ETF_XNN_COPIES_INPUTS | ETF_XNN_SLICES))
    cost.bytes = 2 * bytes_of(graph, node->output);
  if (cost.kind != ETF_WORK_HEAVY)
    return cost;
  const etf_xnn_value *weight = value_at(graph, node->inputs[1]);
  cost.flops = flops_of(graph, node);
  cost.is_convolution = node->type->traits & ETF_XNN_CONVOLUTION;
  cost.columns = size_of(value_at(graph, node->output), -1);
  cost.rows = elements_of(graph, node->output) / cost.columns;
  cost.depth = size_of(value_at(graph, node->inputs[0]), -1);
  cost.bytes += value_at(graph, node->bias)->size_bytes;
  cost.arithmetic = arithmetic_of(value_at(graph, node->inputs[0]), weight);
  cost.weight_bytes = weight->is_constant ? weight->size_bytes : 0;
  cost.has_float_weights = weight->is_constant && is_float(weight);
  return cost;
}

static etf_cost at_run_time(etf_cost cost, bool is_dynamic) {
  cost.most_bytes = cost.bytes;
  cost.most_flops = cost.flops;
  if (is_dynamic && cost.bytes != 0)
    cost.bytes = NAN;
  if (is_dynamic && cost.flops != 0)
    cost.flops = NAN;
  return cost;
}

static bool is_view(etf_text name) {
  return etf_text_starts_with(name, "Static Reshape") ||
         etf_text_starts_with(name, "Static Expand Dims") ||
         etf_text_starts_with(name, "Fuse Dims") || etf_text_starts_with(name, "Split Dims");
}

static double bytes_of_one_copy(const etf_xnn_graph *graph, const etf_xnn_node *node,
                                etf_xnn_part part) {
  return part.count == node->type->input_count ? 2 * bytes_of(graph, node->inputs[part.ordinal])
                                               : NAN;
}

etf_cost etf_xnn_event_cost(const etf_xnn_graph *graph, etf_xnn_part part, bool is_dynamic) {
  const etf_xnn_node *node = part.node < graph->nodes.count ? &graph->nodes.items[part.node] : NULL;
  const bool is_heavy = etf_xnn_is_heavy_event(part.name);
  if (!node || !node->type)
    return is_heavy ? ETF_UNKNOWN_COST
                    : (etf_cost){.bytes = NAN, .most_bytes = NAN, .kind = ETF_WORK_LIGHT};
  const unsigned traits = node->type->traits;
  etf_cost cost = node_cost(graph, node);
  // A view of the caller's memory is a copy. What packs a product's input counts with the product.
  if ((is_view(part.name) && !cost.reads_input && !cost.writes_output) ||
      (traits & ETF_XNN_HEAVY && !is_heavy))
    return (etf_cost){.kind = ETF_WORK_LIGHT};
  if (traits & ETF_XNN_COPIES_INPUTS && part.count > 1)
    cost.bytes = bytes_of_one_copy(graph, node, part);
  else if (traits & ETF_XNN_ELEMENTWISE && part.ordinal) // The Clamp of its range.
    cost.bytes = 2 * bytes_of(graph, node->output);
  return at_run_time(cost, is_dynamic);
}

// Nodes that share a weight each read it.
static double constant_bytes(const etf_xnn_graph *graph, const etf_xnn_node *node) {
  double sum = 0;
  for (size_t i = 0; i <= ETF_XNN_MAX_INPUTS; i++) {
    const etf_xnn_value *value =
        value_at(graph, i < ETF_XNN_MAX_INPUTS ? node->inputs[i] : node->bias);
    sum += value->is_constant ? value->size_bytes : 0;
  }
  return sum;
}

etf_cost etf_xnn_call_cost(const etf_xnn_graph *graph, bool is_dynamic) {
  etf_cost cost = {.kind = ETF_WORK_DELEGATE};
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const etf_cost one = node_cost(graph, &graph->nodes.items[i]);
    cost.flops += one.flops;
    cost.weight_bytes += one.weight_bytes;
    cost.arithmetic |= one.arithmetic;
    cost.bytes += constant_bytes(graph, &graph->nodes.items[i]);
  }
  for (const etf_xnn_value *value = graph->values.items; value != ETF_END_OF(graph->values);
       value++)
    if (value->is_input || value->is_output)
      cost.bytes += value->size_bytes;
  return at_run_time(cost, is_dynamic);
}
