// The costs of a method's instructions, and what follows from the flow of data between them.
#include "model/cost.h"

#include <stdlib.h>

static bool add_call_cost(etf_costs *costs, const etf_instruction *instruction, etf_cost *cost) {
  *cost = ETF_UNKNOWN_COST;
  cost->kind = ETF_WORK_DELEGATE;
  if (!etf_text_is(instruction->name, ETF_XNNPACK_BACKEND))
    return true;
  etf_xnn_graph graph;
  const bool ok = etf_read_xnn_graph(&graph, costs->program, instruction, &costs->graph_items);
  if (ok && graph.nodes.count)
    *cost = etf_xnn_call_cost(&graph, etf_has_dynamic_arguments(costs->program, instruction));
  etf_xnn_graph_free(&graph);
  return ok;
}

// To fold a dequantization would undo the quantizing, and a loop's counter adds to itself.
static bool may_be_constant(const etf_step *step, const etf_cost *cost) {
  const etf_text name = step->instruction->name;
  if (etf_text_starts_with(name, "executorch_prim::"))
    return etf_text_is(name, ETF_VIEW_OPERATOR);
  return cost->kind != ETF_WORK_UNKNOWN && cost->kind != ETF_WORK_DELEGATE &&
         cost->kind != ETF_WORK_QUANTIZE && !etf_text_starts_with(name, "aten::rand") &&
         !etf_text_is(name, "aten::native_dropout");
}

static etf_constancy constancy_of(const etf_dataflow *flow, size_t index, const etf_cost *costs) {
  const etf_step *step = &flow->steps.items[index];
  if (!may_be_constant(step, &costs[index]))
    return ETF_VARIES;
  const etf_text name = step->instruction->name;
  bool is_foldable = !etf_text_is(name, "aten::full") && !etf_text_holds(name, "quantized");
  for (size_t i = 0; i < step->operand_count; i++) {
    const etf_operand *operand = &step->operands[i];
    const etf_buffer *buffer = &flow->buffers.items[operand->buffer];
    if (buffer->kind == ETF_BUFFER_CONSTANT)
      continue;
    if (buffer->kind != ETF_BUFFER_RESULT || buffer->writes != 1)
      return ETF_VARIES;
    if (operand->is_written)
      continue;
    if (operand->source >= index || costs[operand->source].constancy == ETF_VARIES)
      return ETF_VARIES;
    is_foldable &= costs[operand->source].constancy == ETF_FOLDABLE;
  }
  return is_foldable ? ETF_FOLDABLE : ETF_NOT_FOLDABLE;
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

static bool add_steps(etf_costs *all, const etf_dataflow *flow, etf_cost *costs) {
  bool has_branched = false; // Then the last writer in the list may not be the one that ran.
  for (size_t i = 0; i < flow->steps.count; i++) {
    const etf_step *step = &flow->steps.items[i];
    has_branched |= step->instruction->kind == ETF_INSTRUCTION_JUMP;
    if (step->instruction->kind == ETF_INSTRUCTION_KERNEL)
      costs[i] = etf_kernel_cost(flow, step);
    else if (step->instruction->kind == ETF_INSTRUCTION_DELEGATE &&
             !add_call_cost(all, step->instruction, &costs[i]))
      return false;
    costs[i].constancy = has_branched ? ETF_VARIES : constancy_of(flow, i, costs);
    look_back(flow, i, costs);
  }
  look_ahead(flow, costs);
  return true;
}

// A damaged table of values leaves the costs unknown, since the times are still right.
static bool add_method(etf_costs *all, const etf_method *method) {
  const etf_program *program = all->program;
  etf_cost *costs =
      &all->of_instruction[etf_method_instructions(program, method) - program->instructions.items];
  for (size_t i = 0; i < method->instruction_count; i++)
    costs[i] = ETF_UNKNOWN_COST;
  etf_dataflow flow;
  etf_error error;
  const etf_status status = etf_dataflow_build(&flow, program, method, &error);
  const bool ok = status == ETF_OK ? add_steps(all, &flow, costs) : status != ETF_ERROR_MEMORY;
  etf_dataflow_free(&flow);
  return ok;
}

const etf_cost *etf_instruction_cost(etf_costs *costs, const etf_method *method,
                                     const etf_instruction *instruction) {
  const etf_program *program = costs->program;
  if (!costs->of_instruction) {
    costs->of_instruction = calloc(program->instructions.count, sizeof *costs->of_instruction);
    if (costs->of_instruction)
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

void etf_costs_free(etf_costs *costs) {
  free(costs->of_instruction);
  free(costs->has_method);
}
