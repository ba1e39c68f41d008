// The costs of a method's instructions, and what follows from the flow of data between them.
#include "model/cost.h"

#include <stdlib.h>

// A smaller buffer is no cache of keys or values.
enum { LEAST_CACHE_BYTES = 64 << 10 };

typedef struct survey {
  etf_costs *all;
  etf_dataflow flow;
  etf_cost *costs; // These two are by step.
  etf_xnn_graph *graphs;
  bool *is_fixed; // By buffer: it follows from constants alone.
  uint64_t cache_elements;
  bool has_branched; // Then the last writer in the list may not be the one that ran.
} survey;

static void take_sizes(etf_model_values *values, etf_text words) {
  while (words.size_bytes >= 8) {
    const uint8_t *at = (const uint8_t *)words.data;
    const uint32_t place = etf_load32(at) - 1, rank = etf_load32(at + 4);
    if (place >= values->count || rank != values->items[place].tensor.rank ||
        rank > words.size_bytes / 4 - 2)
      return;
    etf_model_value *value = &values->items[place];
    value->tensor.sizes = at + 8;
    value->tensor.is_bound = false;
    value->elements = etf_count_elements(at + 8, rank);
    value->size_bytes = value->elements * etf_dtype_size(value->tensor.dtype);
    words = etf_text_from(words, 8 + 4 * (size_t)rank);
  }
}

static bool is_fixed(const survey *s, const etf_operand *operand) {
  return s->flow.buffers.items[operand->buffer].kind == ETF_BUFFER_CONSTANT ||
         s->is_fixed[operand->buffer];
}

static bool may_fix(const survey *s, const etf_operand *written) {
  const etf_buffer *buffer = &s->flow.buffers.items[written->buffer];
  return !s->has_branched && buffer->kind == ETF_BUFFER_RESULT && buffer->writes == 1;
}

static etf_status resize_graph(const survey *s, const etf_step *step, etf_xnn_graph *graph) {
  uint32_t (*arguments)[ETF_XNN_MAX_RANK] = calloc(step->operand_count + 1, sizeof *arguments);
  if (!arguments)
    return ETF_ERROR_MEMORY;
  bool is_known = true;
  for (size_t i = 0; i < step->operand_count; i++) {
    const etf_tensor_argument *tensor = &s->flow.values.items[step->operands[i].value].tensor;
    is_known &= !tensor->is_bound && tensor->rank <= ETF_XNN_MAX_RANK &&
                tensor->dim_order_count == tensor->rank;
    arguments[i][0] = 1; // XNNPACK gives a single number one dimension.
    for (size_t dim = 0; is_known && dim < tensor->rank; dim++)
      arguments[i][dim] =
          etf_load32(tensor->sizes + 4 * (size_t)(tensor->dim_order[dim] % tensor->rank));
  }
  const etf_status status =
      is_known ? etf_xnn_resize(graph, (const uint32_t (*)[ETF_XNN_MAX_RANK])arguments,
                                step->operand_count)
               : ETF_SKIPPED;
  free((void *)arguments);
  return status;
}

static void follow_constants_through(survey *s, const etf_step *step, etf_xnn_graph *graph) {
  etf_xnn_value *first = graph->values.items, *end = ETF_END_OF(graph->values);
  for (etf_xnn_value *value = first; value != end; value++)
    value->is_fixed = value->is_input && value->argument < step->operand_count &&
                      is_fixed(s, &step->operands[value->argument]);
  etf_xnn_follow_constants(graph);
  for (const etf_xnn_value *value = first; value != end; value++)
    if (value->is_output && value->is_fixed && value->argument < step->operand_count &&
        may_fix(s, &step->operands[value->argument]))
      s->is_fixed[step->operands[value->argument].buffer] = true;
}

static bool add_call(survey *s, size_t index) {
  const etf_step *step = &s->flow.steps.items[index];
  etf_xnn_graph *graph = &s->graphs[index];
  s->costs[index].kind = ETF_WORK_DELEGATE;
  if (!etf_text_is(step->instruction->name, ETF_XNNPACK_BACKEND))
    return true;
  if (!etf_read_xnn_graph(graph, s->all->program, step->instruction, &s->all->graph_items))
    return false;
  const etf_status status = etf_has_dynamic_arguments(s->all->program, step->instruction)
                                ? resize_graph(s, step, graph)
                                : ETF_OK;
  follow_constants_through(s, step, graph);
  if (graph->nodes.count)
    s->costs[index] = etf_xnn_call_cost(graph, status != ETF_OK);
  s->costs[index].is_at_bounds = status != ETF_OK;
  return status != ETF_ERROR_MEMORY;
}

// To fold a dequantization would undo the quantizing, and a loop's counter adds to itself.
static bool may_be_constant(const etf_step *step, const etf_cost *cost) {
  const etf_text name = step->instruction->name;
  if (etf_text_starts_with(name, "executorch_prim::"))
    return etf_text_is(name, ETF_VIEW_OPERATOR);
  return step->instruction->kind == ETF_INSTRUCTION_KERNEL && cost->kind != ETF_WORK_UNKNOWN &&
         !etf_text_holds(name, "quantized") && cost->kind != ETF_WORK_QUANTIZE &&
         !etf_text_starts_with(name, "aten::rand") && !etf_text_is(name, "aten::native_dropout");
}

static etf_constancy follow_constants(survey *s, size_t index) {
  const etf_step *step = &s->flow.steps.items[index];
  bool is_constant = !s->has_branched && may_be_constant(step, &s->costs[index]);
  for (size_t i = 0; is_constant && i < step->operand_count; i++) {
    const etf_operand *one = &step->operands[i];
    is_constant = one->is_written ? may_fix(s, one) || is_fixed(s, one) : is_fixed(s, one);
  }
  if (!is_constant || !step->operand_count)
    return ETF_VARIES;
  for (size_t i = 0; i < step->operand_count; i++)
    s->is_fixed[step->operands[i].buffer] = true;
  const bool reads_weight =
      s->flow.buffers.items[step->operands->buffer].kind == ETF_BUFFER_CONSTANT &&
      s->flow.values.items[step->operands->value].tensor.rank == 2;
  return reads_weight && etf_text_is(step->instruction->name, "aten::permute_copy")
             ? ETF_WEIGHT_TRANSPOSE
             : ETF_FOLDABLE;
}

static void look_for_cache(survey *s, size_t index) {
  const etf_step *step = &s->flow.steps.items[index];
  const etf_text name = step->instruction->name;
  for (size_t i = 0; i < step->operand_count; i++) {
    const etf_model_value *value = &s->flow.values.items[step->operands[i].value];
    if (s->flow.buffers.items[step->operands[i].buffer].kind == ETF_BUFFER_STATE &&
        value->size_bytes >= LEAST_CACHE_BYTES && value->tensor.rank >= 3 &&
        (etf_text_starts_with(name, "aten::index_put") ||
         etf_text_is(name, "aten::slice_scatter"))) {
      s->costs[index].updates_cache = true;
      s->cache_elements = value->elements;
    }
    s->costs[index].handles_cache |= s->cache_elements && value->elements == s->cache_elements &&
                                     !is_fixed(s, &step->operands[i]);
  }
}

static void look_back(const etf_dataflow *flow, size_t index, etf_cost *costs) {
  const etf_step *step = &flow->steps.items[index];
  etf_cost *cost = &costs[index];
  for (size_t i = 0; i < step->operand_count; i++) {
    const etf_operand *operand = &step->operands[i];
    const etf_buffer *buffer = &flow->buffers.items[operand->buffer];
    cost->reads_input |= buffer->kind == ETF_BUFFER_INPUT && !operand->is_written;
    cost->writes_output |= buffer->is_output && operand->is_written;
    if (operand->source >= index || !flow->values.items[operand->value].is_tensor)
      continue;
    const etf_cost *source = &costs[operand->source];
    cost->follows_delegate |= source->follows_delegate || source->kind == ETF_WORK_DELEGATE;
    cost->continues_delegate |= cost->kind == ETF_WORK_DELEGATE && operand->source + 1 == index &&
                                etf_text_same(step->instruction->name, step[-1].instruction->name);
  }
}

static void look_ahead(const etf_dataflow *flow, etf_cost *costs) {
  for (size_t index = flow->steps.count; index--;) {
    const etf_step *step = &flow->steps.items[index];
    if (!costs[index].precedes_delegate && costs[index].kind != ETF_WORK_DELEGATE)
      continue;
    for (size_t i = 0; i < step->operand_count; i++)
      if (step->operands[i].source < index)
        costs[step->operands[i].source].precedes_delegate = true;
  }
}

static bool add_steps(survey *s) {
  if (!(s->is_fixed = calloc(s->flow.buffers.count + 1, sizeof *s->is_fixed)))
    return false;
  take_sizes(&s->flow.values, s->all->sizes);
  for (size_t i = 0; i < s->flow.steps.count; i++) {
    const etf_step *step = &s->flow.steps.items[i];
    s->has_branched |= step->instruction->kind == ETF_INSTRUCTION_JUMP;
    if (step->instruction->kind == ETF_INSTRUCTION_KERNEL)
      s->costs[i] = etf_kernel_cost(&s->flow, step);
    else if (step->instruction->kind == ETF_INSTRUCTION_DELEGATE && !add_call(s, i))
      return false;
    s->costs[i].constancy = follow_constants(s, i);
    look_for_cache(s, i);
    look_back(&s->flow, i, s->costs);
  }
  look_ahead(&s->flow, s->costs);
  return true;
}

// A damaged table of values leaves the costs unknown, since the times are still right.
static bool add_method(etf_costs *all, const etf_method *method) {
  const etf_program *program = all->program;
  const ptrdiff_t first = etf_method_instructions(program, method) - program->instructions.items;
  survey s = {all, .costs = &all->of_instruction[first], .graphs = &all->graphs[first]};
  for (size_t i = 0; i < method->instruction_count; i++)
    s.costs[i] = ETF_UNKNOWN_COST; // NOLINT(clang-analyzer-core.NullDereference): each has a cost.
  etf_error error;
  const etf_status status = etf_dataflow_build(&s.flow, program, method, &error);
  const bool ok = status == ETF_OK ? add_steps(&s) : status != ETF_ERROR_MEMORY;
  etf_dataflow_free(&s.flow);
  free(s.is_fixed);
  return ok;
}

const etf_cost *etf_instruction_cost(etf_costs *costs, const etf_method *method,
                                     const etf_instruction *instruction) {
  const etf_program *program = costs->program;
  if (!costs->of_instruction) {
    costs->of_instruction = calloc(program->instructions.count, sizeof *costs->of_instruction);
    if (costs->of_instruction &&
        (costs->graphs = calloc(program->instructions.count, sizeof *costs->graphs)))
      costs->has_method = calloc(program->methods.count, sizeof *costs->has_method);
  }
  if (!costs->has_method)
    return NULL;
  bool *has_method = &costs->has_method[method - program->methods.items];
  if (!*has_method && !add_method(costs, method))
    return NULL;
  *has_method = true;
  return &costs->of_instruction[instruction - program->instructions.items];
}

etf_cost etf_part_cost(const etf_costs *costs, const etf_instruction *instruction,
                       etf_xnn_part part) {
  const ptrdiff_t index = instruction - costs->program->instructions.items;
  return etf_xnn_event_cost(&costs->graphs[index], part, costs->of_instruction[index].is_at_bounds);
}

void etf_costs_free(etf_costs *costs) {
  for (size_t i = 0; costs->graphs && i < costs->program->instructions.count; i++)
    etf_xnn_graph_free(&costs->graphs[i]);
  free(costs->graphs);
  free(costs->of_instruction);
  free(costs->has_method);
}
