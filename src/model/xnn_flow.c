// What follows from a call's inputs for the values within it: their sizes, and which are constant.
#include "model/xnn_graph.h"

#include "model/values.h"

typedef uint32_t sizes[ETF_XNN_MAX_RANK];

void etf_xnn_follow_constants(etf_xnn_graph *graph) {
  etf_xnn_value *values = graph->values.items;
  for (const etf_xnn_node *node = graph->nodes.items; node != ETF_END_OF(graph->nodes); node++) {
    bool is_fixed =
        node->type && node->output != ETF_NONE && !(node->type->traits & ETF_XNN_CONVERTS);
    for (size_t i = 0; is_fixed && i < node->type->input_count; i++)
      is_fixed = node->inputs[i] != ETF_NONE &&
                 (values[node->inputs[i]].is_constant || values[node->inputs[i]].is_fixed);
    if (is_fixed)
      values[node->output].is_fixed = true;
  }
}

static uint32_t bound_of(const etf_xnn_value *value, size_t dim) {
  return etf_load32(value->dims + 4 * dim);
}

static uint64_t count_of(const etf_xnn_graph *graph, uint32_t value) {
  return etf_count_elements((const uint8_t *)graph->resized[value],
                            graph->values.items[value].rank);
}

static bool reshape(const etf_xnn_graph *graph, const etf_xnn_node *node, uint32_t *out) {
  for (size_t dim = 0; dim < node->order_count; dim++)
    if (!etf_load32(node->order + 4 * dim)) {
      out[dim] = 1;
      const uint64_t others = count_of(graph, node->output);
      out[dim] = others ? (uint32_t)(count_of(graph, node->inputs[0]) / others) : 0;
    }
  return count_of(graph, node->output) == count_of(graph, node->inputs[0]);
}

static bool permute(const etf_xnn_node *node, const uint32_t *in, uint32_t *out) {
  for (size_t dim = 0; dim < node->order_count; dim++) {
    const uint32_t from = etf_load32(node->order + 4 * dim);
    if (from >= node->order_count)
      return false;
    out[dim] = in[from];
  }
  return true;
}

static void slide_window(const etf_xnn_node *node, const uint32_t *in, uint32_t *out) {
  out[0] = in[0];
  for (size_t i = 0; i < 2; i++)
    out[1 + i] =
        (in[1 + i] + node->window[i].padding - node->window[i].span) / node->window[i].stride + 1;
}

// Counted from the last, a dimension that has shrunk passes that on, unless it is summed away.
static bool broadcast(const etf_xnn_graph *graph, const etf_xnn_node *node, size_t input) {
  const etf_xnn_value *from = &graph->values.items[node->inputs[input]],
                      *to = &graph->values.items[node->output];
  for (uint32_t back = 1; back <= from->rank; back++) {
    const uint32_t bound = bound_of(from, from->rank - back),
                   size = graph->resized[node->inputs[input]][from->rank - back];
    const bool is_summed = node->type->traits & ETF_XNN_HEAVY && back == 1 + input;
    if (size == bound || is_summed || (back <= to->rank && bound_of(to, to->rank - back) == 1))
      continue;
    if (back > to->rank || bound_of(to, to->rank - back) != bound)
      return false;
    graph->resized[node->output][to->rank - back] = size;
  }
  return true;
}

static bool resize_node(const etf_xnn_graph *graph, const etf_xnn_node *node) {
  if (!node->type || node->output == ETF_NONE || node->inputs[0] == ETF_NONE)
    return false;
  const uint32_t *in = graph->resized[node->inputs[0]],
                 rank = graph->values.items[node->output].rank;
  uint32_t *out = graph->resized[node->output];
  if (node->type->traits & ETF_XNN_RESHAPES)
    return node->order_count == rank && reshape(graph, node, out);
  if (node->type->traits & ETF_XNN_PERMUTES)
    return node->order_count == rank && permute(node, in, out);
  if (node->window[0].stride && node->window[1].stride) {
    slide_window(node, in, out);
    return rank == 4;
  }
  bool is_known = true;
  for (size_t i = 0; i < ETF_XNN_MAX_INPUTS; i++)
    is_known &= node->inputs[i] == ETF_NONE || broadcast(graph, node, i);
  return is_known;
}

// The outputs' real sizes check the result.
etf_status etf_xnn_resize(etf_xnn_graph *graph, const uint32_t (*arguments)[ETF_XNN_MAX_RANK],
                          size_t count) {
  etf_xnn_value *values = graph->values.items;
  if (!(graph->resized = calloc(graph->values.count + 1, sizeof(sizes))))
    return ETF_ERROR_MEMORY;
  for (size_t i = 0; i < graph->values.count; i++) {
    if (values[i].rank > ETF_XNN_MAX_RANK ||
        ((values[i].is_input || values[i].is_output) && values[i].argument >= count))
      return ETF_SKIPPED;
    for (size_t dim = 0; dim < values[i].rank; dim++)
      graph->resized[i][dim] =
          values[i].is_input ? arguments[values[i].argument][dim] : bound_of(&values[i], dim);
  }
  for (const etf_xnn_node *node = graph->nodes.items; node != ETF_END_OF(graph->nodes); node++)
    if (!resize_node(graph, node))
      return ETF_SKIPPED;
  for (size_t i = 0; i < graph->values.count; i++)
    if (values[i].is_output && memcmp(graph->resized[i], arguments[values[i].argument],
                                      values[i].rank * sizeof(uint32_t)) != 0)
      return ETF_SKIPPED;
  for (uint32_t i = 0; i < graph->values.count; i++) {
    const uint64_t most = etf_xnn_elements(graph, i);
    values[i].size_bytes *= most ? (double)count_of(graph, i) / (double)most : 1;
    values[i].dims = (const uint8_t *)graph->resized[i];
  }
  return ETF_OK;
}
