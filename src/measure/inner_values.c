// XNNPACK resizes an output by its dim order, so an NHWC value comes back with PyTorch's sizes.
#include "measure/inner_values.h"

#include "format/tags.h"
#include "model/xnn_patch.h"
#include "record/tagged.h"
#include "terminal/command_line.h"

#include <stdio.h>

enum { SLACK_BYTES = 128 };

struct etf_inner_call {
  etf_xnn_patch patch;
  etf_tensor_view *arguments;
  uint32_t output_count; // Of the original.
  size_t given_count;
};

static void *allocate(size_t count, size_t item_bytes) {
  void *memory = calloc(count + 1, item_bytes);
  if (!memory)
    etf_die("out of memory for the values within XNNPACK");
  return memory;
}

etf_inner_call *etf_inner_call_open(etf_text blob) {
  etf_inner_call *call = allocate(1, sizeof *call);
  if (!etf_xnn_patch_blob(&call->patch, blob))
    etf_die("out of memory");
  call->output_count = etf_xnn_output_count(blob);
  call->arguments =
      allocate(call->patch.blob.count ? call->patch.argument_count : 0, sizeof *call->arguments);
  return call;
}

void etf_inner_call_close(etf_inner_call *call) {
  etf_xnn_patch_free(&call->patch);
  free(call->arguments);
  free(call);
}

etf_text etf_inner_call_blob(const etf_inner_call *call) {
  return (etf_text){call->patch.blob.items, call->patch.blob.count};
}

static etf_tensor_view make_output(const etf_xnn_value *value, bool is_channels_last) {
  static const uint8_t channels_last[] = {0, 2, 3, 1};
  etf_tensor_view view = {{.dtype = value->stored_as, .rank = value->rank},
                          allocate((size_t)value->size_bytes + SLACK_BYTES, 1)};
  for (size_t i = 0; i < value->rank; i++)
    view.shape.sizes[is_channels_last ? channels_last[i] : i] = etf_load32(value->dims + 4 * i);
  etf_set_strides(&view.shape, is_channels_last ? channels_last : NULL);
  view.has_channels_last = is_channels_last;
  return view;
}

size_t etf_inner_call_prepare(etf_inner_call *call, const etf_tensor_view *own, size_t count,
                              etf_tensor_view **all) {
  const etf_xnn_graph *graph = &call->patch.graph;
  call->given_count = count;
  if (!call->patch.blob.count || count != call->patch.own_arguments)
    return 0;
  memcpy(call->arguments, own, count * sizeof *own);
  bool *is_channels_last = allocate(graph->values.count, sizeof(bool));
  for (size_t i = 0; i < graph->values.count; i++)
    is_channels_last[i] = graph->values.items[i].is_input &&
                          call->arguments[graph->values.items[i].argument].has_channels_last;
  etf_xnn_follow_layouts(graph, is_channels_last);
  for (size_t i = 0; i < graph->values.count; i++) {
    const etf_xnn_value *value = &graph->values.items[i];
    if (value->is_output && value->argument >= count)
      call->arguments[value->argument] = make_output(value, is_channels_last[i]);
  }
  free(is_channels_last);
  *all = call->arguments;
  return call->patch.argument_count;
}

static etf_tensor_view as_plain_floats(const etf_tensor_view *stored, const etf_xnn_value *value) {
  etf_tensor_view plain = {stored->shape};
  plain.shape.dtype = value->scale > 0 ? ETF_FLOAT32 : stored->shape.dtype;
  etf_set_strides(&plain.shape, NULL);
  etf_elements elements;
  etf_elements_begin(&elements, &stored->shape, stored->data);
  const size_t width = etf_dtype_size(plain.shape.dtype);
  uint8_t *bytes = allocate((size_t)elements.count, width);
  double batch[ETF_ELEMENT_BATCH];
  for (uint8_t *to = bytes; elements.done < elements.count; to = bytes + elements.done * width) {
    if (!(value->scale > 0)) {
      etf_elements_next_raw(&elements, to);
      continue;
    }
    for (size_t i = 0, length = etf_elements_next(&elements, batch); i < length; i++)
      memcpy(to + i * width, &(float){(float)(batch[i] - value->zero_point) * value->scale}, width);
  }
  plain.data = bytes;
  return plain;
}

void etf_inner_call_give(etf_inner_call *call, etf_inner_value_taker *take, void *context) {
  const etf_xnn_graph *graph = &call->patch.graph;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const etf_xnn_node *node = &graph->nodes.items[i];
    if (!etf_xnn_node_is_shown(graph, node) || !graph->values.items[node->output].is_output)
      continue;
    const etf_xnn_value *value = &graph->values.items[node->output];
    const char *kind =
        node->type->traits & ETF_XNN_COPIES_INPUTS ? "Concatenate" : node->type->operators + 1;
    char name[80];
    snprintf(name, sizeof name, "%.*s" ETF_NODE_MARK "%zu", (int)strcspn(kind, "|"), kind, i);
    const etf_tensor_view plain = as_plain_floats(&call->arguments[value->argument], value);
    take(context, name, &plain);
    free((void *)plain.data);
  }
}

uint64_t etf_inner_call_hash(const etf_inner_call *call) {
  uint64_t hash = 0;
  for (size_t i = call->given_count - ETF_MIN(call->output_count, call->given_count);
       i < call->given_count; i++) {
    const etf_tensor_view *output = &call->arguments[i];
    hash += etf_hash_bytes(output->data, (size_t)etf_element_count(&output->shape) *
                                             etf_dtype_size(output->shape.dtype));
  }
  return hash;
}

void etf_inner_call_finish(etf_inner_call *call, etf_recorder *recorder, uint32_t instruction,
                           bool has_run, bool agrees) {
  for (size_t i = call->patch.own_arguments;
       call->patch.blob.count && i < call->patch.argument_count; i++) {
    free((void *)call->arguments[i].data);
    call->arguments[i].data = NULL;
  }
  etf_delegate_values_tag tag = {
      instruction,
      (uint32_t)(call->given_count - ETF_MIN(ETF_MAX(call->output_count, 1), call->given_count))};
  if (!has_run)
    tag.inner_values = ETF_NO_INNER_VALUES;
  else if (call->patch.is_partial)
    tag.inner_values = ETF_SOME_INNER_VALUES;
  else if (!agrees)
    tag.inner_values = ETF_OTHER_INNER_VALUES;
  if (recorder)
    etf_log_add_tagged(recorder, ETF_TAG_DELEGATE_VALUES, &tag, sizeof tag);
}
