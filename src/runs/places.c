// A delegate logs its events before its call ends, and the same ones in every run.
#include "runs/places.h"

#include "format/bytes.h"
#include "runs/foreign.h"
#include "runs/record_match.h"

#include <stdlib.h>

struct etf_xnn_call {
  etf_xnn_graph graph;
  const etf_layer **layers;    // By node.
  ETF_ARRAY(uint32_t) names;   // Of the events that were aligned last,
  ETF_ARRAY(etf_place) places; // and what came of that.
  ETF_ARRAY(etf_xnn_part) parts;
};

static etf_status open_call(etf_places *places, etf_xnn_call *call, const etf_model_view *model,
                            const etf_instruction *instruction, etf_error *error) {
  if (!etf_read_xnn_graph(&call->graph, model->program, instruction, &places->graph_items) ||
      !(call->layers =
            (const etf_layer **)calloc(call->graph.nodes.count + 1, sizeof *call->layers)))
    return ETF_NO_MEMORY(error);
  const etf_instruction *first = etf_program_instruction(model->program, model->method, 0, 0);
  const etf_origin *origin = first
                                 ? etf_origin_of_instruction(model->record, model->recorded_method,
                                                             (int32_t)(instruction - first))
                                 : NULL;
  return etf_match_xnn_graph(model->record, model->recorded_method, origin, &call->graph,
                             call->layers, error);
}

// Nodes that one operator of the model was lowered to are one place, but differ in their shapes.
static etf_place place_of(etf_places *places, const etf_xnn_call *call, etf_xnn_match match,
                          bool is_dynamic) {
  const etf_xnn_node *nodes = call->graph.nodes.items;
  bool is_sure = match.first != ETF_NONE;
  for (uint32_t i = match.first; is_sure && i < match.last; i++)
    is_sure = nodes[i].handle != ETF_NONE && nodes[i].handle == nodes[i + 1].handle &&
              call->layers[i] == call->layers[i + 1];
  if (!is_sure)
    return (etf_place){.is_unplaced = true};
  etf_place place = {call->layers[match.first]};
  if (match.first == match.last)
    place.shapes =
        etf_describe_xnn_shapes(&places->describer, &call->graph, &nodes[match.first], is_dynamic);
  return place;
}

static void add_parts(etf_xnn_call *call, const etf_text *names, const etf_xnn_match *matches,
                      size_t count) {
  for (size_t first = 0, end = 0; first < count; first = end) {
    const etf_xnn_match match = matches[first];
    while (end < count && matches[end].first == match.first && matches[end].last == match.last)
      end++;
    for (size_t i = first; i < end; i++) {
      call->parts.items[i] = (etf_xnn_part){
          names[i], match.first == match.last ? match.first : ETF_NONE, i - first, end - first};
      call->places.items[i].part = &call->parts.items[i];
    }
  }
}

static bool align_call(etf_places *places, etf_xnn_call *call, const etf_span_tree *tree,
                       bool is_dynamic) {
  const size_t count = places->events.count;
  etf_text *names = calloc(count, sizeof *names);
  etf_xnn_match *matches = calloc(count, sizeof *matches);
  bool ok = names && matches && ETF_RESERVE(call->names, count) &&
            ETF_RESERVE(call->places, count) && ETF_RESERVE(call->parts, count);
  for (size_t i = 0; ok && i < count; i++) {
    const etf_node *node = &tree->nodes.items[places->events.items[i]];
    call->names.items[i] = node->name;
    names[i] = etf_node_name(tree, node);
  }
  ok = ok && etf_xnn_align(&call->graph, names, count, matches);
  for (size_t i = 0; ok && i < count; i++)
    call->places.items[i] = place_of(places, call, matches[i], is_dynamic);
  if (ok)
    add_parts(call, names, matches, count);
  call->names.count = ok ? count : 0;
  free(names);
  free(matches);
  return ok && !places->describer.failed;
}

static bool is_aligned(const etf_places *places, const etf_xnn_call *call,
                       const etf_span_tree *tree) {
  bool is_same = call->names.count == places->events.count;
  for (size_t i = 0; is_same && i < call->names.count; i++)
    is_same = call->names.items[i] == tree->nodes.items[places->events.items[i]].name;
  return is_same;
}

static etf_status find_call(etf_places *places, const etf_model_view *model,
                            const etf_instruction *instruction, etf_xnn_call **call,
                            etf_error *error) {
  const void *const key[] = {instruction, model->recorded_method};
  const uint32_t number = etf_dictionary_add(&places->call_numbers, ETF_KEY(key));
  const bool is_new = number == places->calls.count;
  if (number == ETF_NONE || (is_new && !ETF_APPEND(places->calls, (etf_xnn_call){0})))
    return ETF_NO_MEMORY(error);
  *call = &places->calls.items[number];
  return is_new ? open_call(places, *call, model, instruction, error) : ETF_OK;
}

etf_status etf_place_inner_value(etf_places *places, const etf_model_view *model,
                                 const etf_instruction *instruction, size_t node,
                                 etf_inner_place *place, etf_error *error) {
  etf_xnn_call *call;
  const etf_status status = find_call(places, model, instruction, &call, error);
  *place = (etf_inner_place){0};
  if (status == ETF_OK && node < call->graph.nodes.count &&
      call->graph.nodes.items[node].output != ETF_NONE)
    *place = (etf_inner_place){&call->graph.nodes.items[node],
                               &call->graph.values.items[call->graph.nodes.items[node].output],
                               call->layers[node]};
  return status;
}

static etf_status place_events(etf_places *places, const etf_model_view *model,
                               const etf_span_tree *tree, const etf_instruction *instruction,
                               etf_error *error) {
  etf_xnn_call *call;
  const etf_status status = find_call(places, model, instruction, &call, error);
  if (status != ETF_OK)
    return status;
  if (!is_aligned(places, call, tree) &&
      !align_call(places, call, tree, etf_has_dynamic_arguments(model->program, instruction)))
    return ETF_NO_MEMORY(error);
  places->has_xnnpack = true;
  for (size_t i = 0; i < places->events.count; i++) {
    etf_place *place = &places->of_node.items[places->events.items[i]];
    const etf_layer *of_call = place->layer;
    *place = call->places.items[i];
    place->is_from_call = !place->layer;
    place->layer = place->layer ? place->layer : of_call;
  }
  return ETF_OK;
}

static bool is_same_instruction(const etf_node *a, const etf_node *b) {
  return a->chain == b->chain && a->instruction == b->instruction;
}

// In the order of logging, which the tree does not keep for events of no length.
static etf_status place_xnnpack(etf_places *places, const etf_model_view *model,
                                const etf_span_tree *tree, etf_error *error) {
  const etf_node *nodes = tree->nodes.items;
  etf_status status = ETF_OK;
  places->events.count = 0;
  for (size_t event = 0; event < tree->node_of_event.count && status == ETF_OK; event++) {
    const uint32_t i = tree->node_of_event.items[event];
    if (i == ETF_NONE)
      continue;
    if (places->events.count && !is_same_instruction(&nodes[i], &nodes[places->events.items[0]]))
      places->events.count = 0;
    if (nodes[i].role == ETF_ROLE_DELEGATE_EVENT)
      places->events.items[places->events.count++] = i;
    if (nodes[i].role != ETF_ROLE_DELEGATE_CALL || !places->events.count)
      continue;
    const etf_instruction *instruction = etf_program_instruction(
        model->program, model->method, nodes[i].chain, nodes[i].instruction);
    if (instruction && etf_text_is(instruction->name, ETF_XNNPACK_BACKEND))
      status = place_events(places, model, tree, instruction, error);
    places->events.count = 0;
  }
  return status;
}

// A kernel that is another in the record takes the layer from its call too.
static void place_instructions(etf_places *places, const etf_model_view *model,
                               const etf_span_tree *tree) {
  for (size_t i = tree->nodes.count; i--;) {
    const etf_node *node = &tree->nodes.items[i];
    const etf_origin *origin =
        node->chain == 0 && !etf_role_in(node->role, ETF_METHOD_ROLES)
            ? etf_origin_of_instruction(model->record, model->recorded_method, node->instruction)
            : NULL;
    const etf_origin *of_node =
        node->foreign ? etf_origin_of_node(model->record, model->recorded_method,
                                           etf_qnn_node_name(etf_node_name(tree, node)))
                      : NULL;
    origin = of_node ? of_node : origin;
    const bool differs = origin && !origin->is_delegate && node->role == ETF_ROLE_KERNEL &&
                         !etf_origin_has_kernel(origin, etf_node_name(tree, node));
    places->of_node.items[i] = (etf_place){origin && !differs ? &origin->layer : NULL,
                                           .is_from_call = origin && origin->is_delegate};
    if (differs && node->parent != ETF_NONE)
      places->of_node.items[node->parent].layer = NULL;
  }
}

etf_status etf_places_fill(etf_places *places, const etf_model_view *model,
                           const etf_span_tree *tree, etf_error *error) {
  const bool may_have_xnnpack =
      model->method && etf_role_in(ETF_ROLE_DELEGATE_EVENT, tree->role_mask);
  places->recorded_method = model->recorded_method;
  if (!may_have_xnnpack && !model->recorded_method)
    return ETF_OK;
  if (!ETF_RESERVE(places->of_node, tree->nodes.count) ||
      !ETF_RESERVE(places->events, tree->nodes.count))
    return ETF_NO_MEMORY(error);
  places->of_node.count = tree->nodes.count;
  place_instructions(places, model, tree);
  return may_have_xnnpack ? place_xnnpack(places, model, tree, error) : ETF_OK;
}

void etf_places_free(etf_places *places) {
  for (size_t i = 0; i < places->calls.count; i++) {
    etf_xnn_call *call = &places->calls.items[i];
    etf_xnn_graph_free(&call->graph);
    free((void *)call->layers);
    free(call->names.items);
    free(call->places.items);
    free(call->parts.items);
  }
  free(places->calls.items);
  free(places->of_node.items);
  free(places->events.items);
  etf_dictionary_free(&places->call_numbers);
  etf_describer_free(&places->describer);
}
