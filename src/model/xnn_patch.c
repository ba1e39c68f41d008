// A FlatBuffer stores no field that is 0, so a value's flags cannot be set in place. It gets a new
// table behind the graph instead, and its offset is pointed at that.
#include "model/xnn_patch.h"

#include "format/bytes.h"
#include "model/xnn_schema.h"

enum { MOST_ARGUMENTS = 4096, CONSTANTS_ALIGNMENT = 128 };

// A vtable, its XNNTensorValue and that one's dims.
typedef struct new_value {
  uint16_t vtable_bytes, table_bytes, offsets[TENSOR_FIELDS], padding;
  int32_t back_to_vtable;
  uint32_t dtype, rank, to_dims, argument, flags, id;
  uint32_t dim_count, dims[ETF_XNN_MAX_RANK];
} new_value;

#define IN_TABLE(field) (offsetof(new_value, field) - offsetof(new_value, back_to_vtable))

static bool append(etf_xnn_patch *patch, const void *data, size_t size_bytes, size_t alignment) {
  const size_t start = ETF_ALIGN(patch->blob.count, alignment);
  if (!ETF_RESERVE(patch->blob, start + size_bytes + 1))
    return false;
  // It has just been reserved. NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker)
  memset(patch->blob.items + patch->blob.count, 0, start - patch->blob.count);
  memcpy(patch->blob.items + start, data, size_bytes);
  patch->blob.count = start + size_bytes;
  return true;
}

static void store(etf_xnn_patch *patch, size_t at, size_t number) {
  memcpy(patch->blob.items + at, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
}

// The transposes that lowering inserts, and the steps back from integers, only repeat a value.
bool etf_xnn_node_is_shown(const etf_xnn_graph *graph, const etf_xnn_node *node) {
  if (!node->type || node->output == ETF_NONE || (node->moves_channels && node->handle == ETF_NONE))
    return false;
  const etf_xnn_value *value = &graph->values.items[node->output];
  const bool dequantizes = node->type->traits & ETF_XNN_CONVERTS && node->inputs[0] != ETF_NONE &&
                           graph->values.items[node->inputs[0]].scale > 0 && !(value->scale > 0);
  return !dequantizes && !value->is_constant && !value->is_input &&
         value->rank <= ETF_XNN_MAX_RANK && value->stored_as >= 0 &&
         value->size_bytes < INT32_MAX &&
         (etf_dtype_size(value->stored_as) > 1 || value->scale > 0);
}

static bool expose(etf_xnn_patch *patch, etf_fb *fb, size_t graph_at, etf_xnn_value *value) {
  const etf_fb_table old = etf_fb_table_at(fb, etf_fb_follow(fb, value->pointer_at));
  patch->is_partial |= patch->argument_count == MOST_ARGUMENTS || old.field_count > TENSOR_FIELDS;
  if (patch->argument_count == MOST_ARGUMENTS || old.field_count > TENSOR_FIELDS)
    return true;
  new_value made = {.vtable_bytes = offsetof(new_value, padding),
                    .table_bytes = IN_TABLE(dim_count),
                    .offsets = {IN_TABLE(dtype), IN_TABLE(rank), IN_TABLE(to_dims), 0,
                                IN_TABLE(argument), IN_TABLE(flags), IN_TABLE(id)},
                    .back_to_vtable = offsetof(new_value, back_to_vtable),
                    .dtype = (uint32_t)etf_fb_scalar(fb, old, TENSOR_DTYPE, 2, 0),
                    .rank = value->rank,
                    .to_dims = IN_TABLE(dim_count) - IN_TABLE(to_dims),
                    .argument = patch->argument_count++,
                    .flags = FLAG_OUTPUT,
                    .id = (uint32_t)etf_fb_scalar(fb, old, TENSOR_ID, 4, 0),
                    .dim_count = value->rank};
  memcpy(made.dims, value->dims, value->rank * sizeof *made.dims);
  if (!append(patch, &made, sizeof made, 4))
    return false;
  const size_t pointer_at = graph_at + value->pointer_at;
  store(patch, pointer_at,
        patch->blob.count - sizeof made + offsetof(new_value, back_to_vtable) - pointer_at);
  value->is_output = true;
  return true;
}

static bool is_understood(const etf_xnn_graph *graph, uint32_t argument_count) {
  bool is_known = graph->nodes.count && argument_count <= MOST_ARGUMENTS;
  for (const etf_xnn_node *node = graph->nodes.items; node != ETF_END_OF(graph->nodes); node++)
    is_known &= node->type != NULL;
  for (const etf_xnn_value *value = graph->values.items; value != ETF_END_OF(graph->values);
       value++)
    is_known &= !(value->is_input || value->is_output) || value->argument < argument_count;
  return is_known;
}

static bool write_copy(etf_xnn_patch *patch, etf_text blob, etf_xnn_graph *graph) {
  etf_fb fb = etf_xnn_flatbuffer(blob);
  const uint32_t count_at = etf_fb_field(&fb, etf_fb_root(&fb), GRAPH_EXTERNS, 4);
  if (!count_at || blob.size_bytes < HEADER_BYTES || blob.size_bytes > INT32_MAX ||
      !etf_text_has_at(blob, 4, "XH00"))
    return true;
  const size_t graph_at = (size_t)((const char *)fb.data - blob.data),
               constants_at = etf_load32((const uint8_t *)blob.data + CONSTANTS_OFFSET_AT);
  patch->own_arguments = patch->argument_count = etf_load32(fb.data + count_at);
  if (graph_at < HEADER_BYTES || graph_at % 4 || constants_at > blob.size_bytes ||
      !is_understood(graph, patch->own_arguments))
    return true;
  bool ok = append(patch, blob.data, graph_at + fb.size_bytes, 1);
  for (const etf_xnn_node *node = graph->nodes.items; ok && node != ETF_END_OF(graph->nodes);
       node++)
    if (etf_xnn_node_is_shown(graph, node) && !graph->values.items[node->output].is_output)
      ok = expose(patch, &fb, graph_at, &graph->values.items[node->output]);
  const size_t graph_end = patch->blob.count;
  if (!ok ||
      !append(patch, blob.data + constants_at, blob.size_bytes - constants_at, CONSTANTS_ALIGNMENT))
    return false;
  store(patch, graph_at + count_at, patch->argument_count);
  store(patch, GRAPH_SIZE_AT, graph_end - graph_at);
  store(patch, CONSTANTS_OFFSET_AT, ETF_ALIGN(graph_end, CONSTANTS_ALIGNMENT));
  return true;
}

bool etf_xnn_patch_blob(etf_xnn_patch *patch, etf_text blob) {
  *patch = (etf_xnn_patch){0};
  etf_xnn_graph original;
  const bool ok =
      etf_parse_xnn_graph(&original, blob) && write_copy(patch, blob, &original) &&
      etf_parse_xnn_graph(&patch->graph, (etf_text){patch->blob.items, patch->blob.count});
  etf_xnn_graph_free(&original);
  if (!ok || !is_understood(&patch->graph, patch->argument_count))
    patch->blob.count = 0;
  return ok;
}

void etf_xnn_patch_free(etf_xnn_patch *patch) {
  free(patch->blob.items);
  etf_xnn_graph_free(&patch->graph);
}

void etf_xnn_follow_layouts(const etf_xnn_graph *graph, bool *is_channels_last) {
  for (const etf_xnn_node *node = graph->nodes.items; node != ETF_END_OF(graph->nodes); node++) {
    if (node->output == ETF_NONE || graph->values.items[node->output].rank != 4)
      continue;
    bool is_last = node->type->traits & ETF_XNN_CONVOLUTION;
    for (size_t i = 0; i < ETF_XNN_MAX_INPUTS; i++)
      is_last |= node->inputs[i] != ETF_NONE && is_channels_last[node->inputs[i]];
    is_channels_last[node->output] =
        node->moves_channels && node->handle == ETF_NONE ? node->puts_channels_last : is_last;
  }
}
