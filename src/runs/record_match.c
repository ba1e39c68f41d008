// A pass may replace an operator after the record was made, so a few may differ. Those get no
// layer.
#include "runs/record_match.h"

#include "format/bytes.h"

#include <stdlib.h>

// One in twenty may; and in a small model, one in five.
static bool are_too_many(size_t differing, size_t agreeing) {
  return differing * (differing == 1 ? 4 : 20) > agreeing;
}

#define ADVICE "; pass the ETRecord of the export that was run"

// An operator keeps this much of its name as it becomes a kernel, also one that works in place.
static etf_text stem_of(etf_text name) {
  const char *dot = name.size_bytes ? memchr(name.data, '.', name.size_bytes) : NULL;
  name.size_bytes = dot ? (size_t)(dot - name.data) : name.size_bytes;
  while (name.size_bytes && name.data[name.size_bytes - 1] == '_')
    name.size_bytes--;
  return name;
}

// Quantization makes embedding_byte of embedding.
bool etf_origin_has_kernel(const etf_origin *origin, etf_text span_name) {
  const etf_text kernel = stem_of(etf_short_name(span_name));
  for (const char *at = origin->operators.data; *at; at += strspn(at, " ")) {
    const etf_text one = stem_of((etf_text){at, strcspn(at, " ")});
    if (kernel.size_bytes >= one.size_bytes &&
        etf_text_same((etf_text){kernel.data, one.size_bytes}, one) &&
        (kernel.size_bytes == one.size_bytes || kernel.data[one.size_bytes] == '_'))
      return true;
    at += strcspn(at, " ");
  }
  return false;
}

// The exporter adds these after the record is made. They have no handle, or that of a neighbour.
static bool is_inserted(etf_text short_name) {
  const etf_text stem = stem_of(short_name);
  return etf_text_is(stem, "copy") || etf_text_is(stem, "_to_dim_order_copy") ||
         etf_text_is(stem, "_clone_dim_order");
}

typedef struct tally {
  size_t agreeing, differing, unknown;
  bool is_refuted;
  int32_t last_instruction;
  const etf_node *first_odd;
} tally;

static void count_span(tally *sums, const etf_span_tree *tree, const etf_node *node,
                       const etf_origin *origin, const etf_recorded_method *method) {
  const etf_text name = etf_node_name(tree, node);
  const bool is_delegate = origin && origin->is_delegate;
  bool is_odd = false;
  if (node->role != ETF_ROLE_KERNEL || (is_delegate && etf_node_is_outermost(tree, node))) {
    is_odd = is_delegate != (node->role == ETF_ROLE_DELEGATE_CALL);
    sums->is_refuted |= is_odd;
    sums->agreeing += is_delegate;
  } else if (origin && origin->operators.size_bytes) {
    const bool agrees = etf_origin_has_kernel(origin, name);
    is_odd = !agrees && !is_inserted(etf_short_name(name));
    sums->agreeing += agrees;
    sums->differing += is_odd;
  } else if (!is_inserted(etf_short_name(name)) &&
             !etf_role_in(ETF_ROLE_CONTROL, tree->role_mask)) {
    // The record leaves out what is within a loop or a branch.
    is_odd = true;
    ++*(node->instruction > method->last_instruction ? &sums->differing : &sums->unknown);
  }
  if (is_odd && !sums->first_odd)
    sums->first_odd = node;
}

static bool fits(const etf_etrecord *record, const etf_recorded_method *method,
                 const etf_span_tree *tree, etf_error *error) {
  tally sums = {.last_instruction = -1};
  for (const etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++)
    if (etf_role_in(node->role, ETF_INSTRUCTION_ROLES) && node->chain == 0) {
      sums.last_instruction = ETF_MAX(sums.last_instruction, node->instruction);
      count_span(&sums, tree, node, etf_origin_of_instruction(record, method, node->instruction),
                 method);
    }
  if (sums.first_odd && (sums.is_refuted || sums.unknown > sums.agreeing ||
                         are_too_many(sums.differing, sums.agreeing))) {
    const etf_origin *origin =
        etf_origin_of_instruction(record, method, sums.first_odd->instruction);
    etf_error_set(error, "instruction %d ran %.100s, where its method '%.100s' has %.100s",
                  (int)sums.first_odd->instruction,
                  etf_short_name(etf_node_name(tree, sums.first_odd)).data, method->name.data,
                  origin ? origin->operators.data : "nothing");
    return false;
  }
  if (sums.last_instruction >= method->last_instruction ||
      etf_role_in(ETF_ROLE_CONTROL, tree->role_mask) ||
      !etf_role_in(ETF_ROLE_EXECUTE, tree->role_mask))
    return true;
  etf_error_set(error, "a run ends at instruction %d, where its method '%.100s' goes on to %d",
                (int)sums.last_instruction, method->name.data, (int)method->last_instruction);
  return false;
}

// One that describes no instruction, as with torch.map, fits anything and tells nothing.
static bool is_blank(const etf_recorded_method *method) {
  return method->last_instruction < 0;
}

etf_status etf_match_recorded_method(const etf_etrecord *record, const etf_span_tree *tree,
                                     etf_text name, etf_text likely,
                                     const etf_recorded_method **method, etf_error *error) {
  etf_error cause = {"none of its methods has these instructions"}, ignored;
  const etf_text given = name.data ? name : likely;
  *method = etf_etrecord_method(record, given.data ? given : etf_text_of("forward"));
  if (!*method && name.data)
    return ETF_OK; // It may be another model's, in the same program.
  if (*method && (is_blank(*method) || (fits(record, *method, tree, &cause) && given.data)))
    return ETF_OK;
  size_t fitting = 0;
  for (size_t i = 0; !name.data && i < record->methods.count; i++)
    if (!is_blank(&record->methods.items[i]) &&
        fits(record, &record->methods.items[i], tree, &ignored) && !fitting++)
      *method = &record->methods.items[i];
  if (fitting != 1)
    *method = NULL;
  return fitting ? ETF_OK
                 : ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                            "the ETRecord does not match the dump: %s" ADVICE, cause.message);
}

static etf_text without_namespace(etf_text name) {
  const char *colon = name.size_bytes ? memchr(name.data, ':', name.size_bytes) : NULL;
  return colon && etf_text_has_at(name, (size_t)(colon - name.data), "::")
             ? etf_text_from(name, (size_t)(colon - name.data) + 2)
             : name;
}

etf_status etf_match_instructions(const etf_etrecord *record, const etf_program *program,
                                  const etf_method *method, const etf_layer **layers,
                                  etf_error *error) {
  const etf_recorded_method *recorded = etf_etrecord_method(record, method->name);
  const etf_instruction *instruction;
  size_t agreeing = 0, differing = 0;
  int32_t index = 0;
  for (; (instruction = etf_program_instruction(program, method, 0, index)); index++) {
    const etf_origin *origin = etf_origin_of_instruction(record, recorded, index);
    const bool is_delegate = instruction->kind == ETF_INSTRUCTION_DELEGATE;
    const bool agrees = origin && origin->is_delegate == is_delegate &&
                        (is_delegate || !etf_text_starts_with(instruction->name, "aten::") ||
                         etf_origin_has_kernel(origin, without_namespace(instruction->name)));
    agreeing += agrees;
    differing += origin && origin->operators.size_bytes && !agrees &&
                 !is_inserted(without_namespace(instruction->name));
    layers[instruction - program->instructions.items] = agrees ? &origin->layer : NULL;
  }
  if (!index ||
      (recorded && recorded->last_instruction < index && !are_too_many(differing, agreeing)))
    return ETF_OK;
  return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                  "the ETRecord does not match the model's method '%.*s'" ADVICE,
                  ETF_SHOW(method->name));
}

static bool is_heavy(const etf_xnn_node *node) {
  return node->type && (node->type->traits & ETF_XNN_HEAVY);
}

static bool may_be(const etf_xnn_graph *graph, const etf_xnn_node *node, const etf_origin *origin) {
  if (!origin || (is_heavy(node) && origin->weights &&
                  origin->weights != etf_xnn_elements(graph, node->inputs[1])))
    return false;
  char word[16];
  int length;
  for (const char *at = node->type->made_of; sscanf(at, "%15s%n", word, &length) == 1; at += length)
    if (etf_text_holds(origin->operators, word))
      return true;
  return false;
}

// Lowering makes some nodes anew, without a handle: a batch norm, and after to_edge() a linear
// layer. They get theirs back if the call's heavy nodes and operators pair up one by one.
static bool pair_heavy_nodes(const etf_etrecord *record, const etf_recorded_method *method,
                             const char *handles, etf_xnn_graph *graph, bool assigns) {
  for (size_t i = 0; i < graph->nodes.count; i++) {
    etf_xnn_node *node = &graph->nodes.items[i];
    if (!is_heavy(node))
      continue;
    char *end;
    const uint32_t handle = (uint32_t)strtoul(handles, &end, 10);
    if (end == handles || (node->handle != ETF_NONE && node->handle != handle) ||
        !may_be(graph, node, etf_origin_of_handle(record, method, handle)))
      return false;
    node->handle = assigns ? handle : node->handle;
    handles = end;
  }
  return !*handles;
}

// A change of layout or dtype between layers is done for the one that first uses its result, or
// else for the one that made its input.
static void lend_layers(const etf_xnn_graph *graph, const etf_layer **layers,
                        const etf_layer **of_value, bool from_users) {
  for (size_t k = 0; k < graph->nodes.count; k++) {
    const size_t i = from_users ? graph->nodes.count - 1 - k : k;
    const etf_xnn_node *node = &graph->nodes.items[i];
    const uint32_t shared = from_users ? node->output : node->inputs[0];
    if (!layers[i] && shared != ETF_NONE && node->type && (node->type->traits & ETF_XNN_MAY_VANISH))
      layers[i] = of_value[shared];
    for (size_t input = 0; from_users && input < ETF_XNN_MAX_INPUTS; input++)
      if (node->inputs[input] != ETF_NONE && layers[i])
        of_value[node->inputs[input]] = layers[i];
    if (!from_users && node->output != ETF_NONE)
      of_value[node->output] = layers[i];
  }
}

etf_status etf_match_xnn_graph(const etf_etrecord *record, const etf_recorded_method *method,
                               const etf_origin *call, etf_xnn_graph *graph,
                               const etf_layer **layers, etf_error *error) {
  if (!method || is_blank(method) || method->has_lowered_part)
    return ETF_OK;
  const char *handles = call ? call->heavy_handles.data : NULL;
  if (handles && pair_heavy_nodes(record, method, handles, graph, false))
    pair_heavy_nodes(record, method, handles, graph, true);
  size_t agreeing = 0, differing = 0, other_weights = 0;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const etf_xnn_node *node = &graph->nodes.items[i];
    const etf_origin *origin = etf_origin_of_handle(record, method, node->handle);
    const bool is_judged = node->type && node->type->made_of && node->handle != ETF_NONE;
    const bool differs = is_judged && !may_be(graph, node, origin);
    differing += differs;
    other_weights += differs && is_heavy(node);
    agreeing += is_judged && !differs;
    layers[i] = origin && origin->layer.module.data && !differs ? &origin->layer : NULL;
  }
  if (are_too_many(differing, agreeing) || 20 * other_weights > agreeing)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "the ETRecord does not match the model: %zu of the %zu operators that were "
                    "checked in a delegate are others there" ADVICE,
                    differing, differing + agreeing);
  const etf_layer **of_value =
      (const etf_layer **)calloc(graph->values.count + 1, sizeof *of_value);
  if (!of_value)
    return ETF_NO_MEMORY(error);
  lend_layers(graph, layers, of_value, true);
  memset((void *)of_value, 0, graph->values.count * sizeof *of_value);
  lend_layers(graph, layers, of_value, false);
  free((void *)of_value);
  return ETF_OK;
}
