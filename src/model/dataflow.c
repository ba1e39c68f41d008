// A .pte stores no lifetimes, and no instruction for a view of a static shape. Such a view is a
// value that nothing writes, at the place in the arena where its base was written.
#include "model/dataflow.h"

#include "format/bytes.h"
#include "model/program_schema.h"
#include "model/xnn_graph.h"

#include <stdlib.h>

typedef struct builder {
  etf_dataflow *flow;
  etf_fb fb;
  uint32_t *buffer_of_value, *step_that_returns; // Both by value.
  etf_dictionary locations;
  ETF_ARRAY(uint32_t) buffer_at_location; // The last that was put there.
  uint32_t step;
  size_t first_operand; // Of that step.
  bool out_of_memory;
} builder;

static bool can_go_on(const builder *b) {
  return !b->out_of_memory && !b->fb.damaged;
}

// ETF_NONE for an optional tensor that is absent, and for damage.
static uint32_t checked(builder *b, uint32_t value) {
  b->fb.damaged |= value != ETF_NONE && value >= b->flow->values.count;
  return value < b->flow->values.count ? value : ETF_NONE;
}

static uint32_t value_at(builder *b, etf_fb_vector list, size_t item_bytes, size_t index) {
  return checked(b, etf_load32(b->fb.data + list.at + item_bytes * index));
}

// A value that is no list is its own one item.
static size_t item_count(const builder *b, uint32_t value) {
  if (value == ETF_NONE)
    return 0;
  const etf_model_value *list = &b->flow->values.items[value];
  return list->item_bytes ? list->items.count : 1;
}

static uint32_t item_of(builder *b, uint32_t value, size_t index) {
  const etf_model_value *list = &b->flow->values.items[value];
  return list->item_bytes ? value_at(b, list->items, list->item_bytes, index) : value;
}

static uint32_t add_buffer(builder *b, etf_buffer buffer) {
  const uint32_t number = (uint32_t)b->flow->buffers.count;
  buffer.first_use = buffer.last_use = buffer.writer = ETF_NONE;
  b->out_of_memory |= !ETF_APPEND(b->flow->buffers, buffer);
  if (buffer.location.arena && buffer.size_bytes && !b->out_of_memory) {
    const uint32_t place = etf_dictionary_add(&b->locations, ETF_KEY(buffer.location));
    b->out_of_memory |= place == ETF_NONE || (place == b->buffer_at_location.count &&
                                              !ETF_APPEND(b->buffer_at_location, number));
    if (!b->out_of_memory)
      b->buffer_at_location.items[place] = number;
  }
  return b->out_of_memory ? ETF_NONE : number;
}

static uint32_t add_buffer_for(builder *b, uint32_t index, etf_buffer_kind kind) {
  const etf_model_value *value = &b->flow->values.items[index];
  return add_buffer(b, (etf_buffer){kind, index, value->location, value->size_bytes});
}

// The buffer that the value could be a view of, or ETF_NONE.
static uint32_t base_of(const builder *b, uint32_t index) {
  const etf_model_value *value = &b->flow->values.items[index];
  const uint32_t place = etf_dictionary_find(&b->locations, ETF_KEY(value->location));
  if (place >= b->buffer_at_location.count)
    return ETF_NONE;
  const uint32_t base = b->buffer_at_location.items[place];
  return b->flow->buffers.items[base].size_bytes == value->size_bytes ? base : ETF_NONE;
}

static bool is_stored(const etf_model_value *value) {
  return value->data_index || value->is_external;
}

// Planned memory that nothing wrote is state or scratch; settle_state() tells which.
static uint32_t buffer_to_read(builder *b, uint32_t index) {
  uint32_t *buffer = &b->buffer_of_value[index];
  if (*buffer == ETF_NONE)
    *buffer = base_of(b, index);
  if (*buffer != ETF_NONE)
    return *buffer;
  const etf_model_value *value = &b->flow->values.items[index];
  const bool is_constant =
      !value->is_tensor || !value->size_bytes || (is_stored(value) && !value->location.arena);
  *buffer = add_buffer_for(b, index, is_constant ? ETF_BUFFER_CONSTANT : ETF_BUFFER_SCRATCH);
  return *buffer;
}

static uint32_t buffer_to_write(builder *b, uint32_t index, bool is_view) {
  etf_dataflow *flow = b->flow;
  uint32_t *buffer = &b->buffer_of_value[index];
  if (*buffer != ETF_NONE)
    return *buffer;
  const uint32_t base = base_of(b, index);
  const bool is_in_place = base != ETF_NONE && flow->buffers.items[base].last_use == b->step;
  if (is_view && flow->operands.count > b->first_operand)
    *buffer = flow->operands.items[b->first_operand].buffer;
  else
    *buffer = is_in_place ? base : add_buffer_for(b, index, ETF_BUFFER_RESULT);
  return *buffer;
}

static void add_operand(builder *b, etf_operand operand, bool is_view) {
  if (operand.buffer == ETF_NONE)
    return;
  etf_buffer *buffer = &b->flow->buffers.items[operand.buffer];
  operand.source = operand.is_written ? ETF_NONE : buffer->writer;
  buffer->first_use = ETF_MIN(buffer->first_use, b->step);
  buffer->last_use = b->step;
  if (operand.is_written && !is_view) {
    buffer->writer = b->step;
    buffer->writes++;
  }
  b->out_of_memory |= !ETF_APPEND(b->flow->operands, operand);
}

static void add_reads(builder *b, uint32_t value, uint32_t argument) {
  for (size_t i = 0; i < item_count(b, value); i++) {
    const uint32_t item = item_of(b, value, i);
    if (item != ETF_NONE && b->step_that_returns[item] != b->step)
      add_operand(b, (etf_operand){item, buffer_to_read(b, item), argument}, false);
  }
}

static void add_writes(builder *b, uint32_t value, uint32_t argument, bool is_view) {
  for (size_t i = 0; i < item_count(b, value); i++) {
    const uint32_t item = item_of(b, value, i);
    if (item != ETF_NONE)
      add_operand(
          b, (etf_operand){item, buffer_to_write(b, item, is_view), argument, .is_written = true},
          is_view);
  }
}

// Its last argument is what it returns, and so repeats its out arguments.
static void add_kernel(builder *b, const etf_instruction *instruction, etf_fb_vector arguments) {
  if (!arguments.count)
    return;
  const uint32_t last = arguments.count - 1, results = value_at(b, arguments, 4, last);
  for (size_t i = 0; i < item_count(b, results); i++)
    if (item_of(b, results, i) != ETF_NONE)
      b->step_that_returns[item_of(b, results, i)] = b->step;
  for (uint32_t i = 0; i < last; i++)
    add_reads(b, value_at(b, arguments, 4, i), i);
  add_writes(b, results, last, etf_text_is(instruction->name, ETF_VIEW_OPERATOR));
}

static bool have_same_shape(const etf_tensor_argument *a, const etf_tensor_argument *b) {
  return a->rank == b->rank && (!a->rank || memcmp(a->sizes, b->sizes, 4 * (size_t)a->rank) == 0);
}

// A new value where an older buffer lies is a view of that, or an output that takes over its place.
static bool may_be_output(builder *b, uint32_t index) {
  if (index == ETF_NONE || b->buffer_of_value[index] != ETF_NONE)
    return false;
  const etf_model_value *value = &b->flow->values.items[index];
  const uint32_t base = base_of(b, index);
  if (!value->is_tensor || is_stored(value) || value->name.size_bytes || base == ETF_NONE)
    return value->is_tensor && !is_stored(value) && !value->name.size_bytes;
  const etf_buffer *older = &b->flow->buffers.items[base];
  const bool was_read = older->last_use != older->writer;
  if (was_read && older->value != ETF_NONE)
    b->flow->is_unsure |=
        !have_same_shape(&value->tensor, &b->flow->values.items[older->value].tensor);
  return was_read;
}

// Outputs follow inputs, and only a blob that etfast can read says how many there are.
static uint32_t count_inputs(builder *b, const etf_instruction *instruction,
                             etf_fb_vector arguments) {
  const uint32_t outputs = etf_xnn_output_count(instruction->blob);
  if (outputs && outputs <= arguments.count)
    return arguments.count - outputs;
  uint32_t inputs = arguments.count ? arguments.count - 1 : 0;
  while (inputs > 1 && may_be_output(b, value_at(b, arguments, 4, inputs - 1)))
    inputs--;
  return inputs;
}

static void add_delegate(builder *b, const etf_instruction *instruction, etf_fb_table call,
                         etf_fb_vector arguments) {
  const uint32_t inputs = count_inputs(b, instruction, arguments);
  for (uint32_t i = 0; i < arguments.count; i++)
    if (i < inputs)
      add_reads(b, value_at(b, arguments, 4, i), i);
    else
      add_writes(b, value_at(b, arguments, 4, i), i, false);
  const etf_fb_vector scratch = etf_fb_vector_of(&b->fb, call, CALL_SCRATCH, 4);
  for (size_t i = 0; i < scratch.count; i++) {
    const etf_fb_table one = etf_fb_item(&b->fb, scratch.at, i);
    const etf_buffer buffer = {
        ETF_BUFFER_SCRATCH, ETF_NONE,
        etf_read_location(&b->fb, etf_fb_child(&b->fb, one, SCRATCH_ALLOCATION)),
        etf_fb_scalar(&b->fb, one, SCRATCH_SIZE, 8, 0)};
    b->fb.damaged |= buffer.size_bytes > ETF_MAX_TENSOR_BYTES;
    const uint32_t number = add_buffer(b, buffer);
    if (number != ETF_NONE)
      b->flow->buffers.items[number].first_use = b->flow->buffers.items[number].last_use = b->step;
  }
}

static void add_control_flow(builder *b, etf_instruction_kind kind, etf_fb_table call) {
  if (kind != ETF_INSTRUCTION_JUMP && kind != ETF_INSTRUCTION_MOVE)
    return;
  const uint32_t field = kind == ETF_INSTRUCTION_JUMP ? (uint32_t)JUMP_CONDITION : MOVE_FROM;
  const uint32_t from = checked(b, (uint32_t)etf_fb_int(&b->fb, call, field, 0));
  if (from == ETF_NONE)
    return;
  add_operand(b, (etf_operand){from, buffer_to_read(b, from)}, false);
  const uint32_t to = kind == ETF_INSTRUCTION_MOVE
                          ? checked(b, (uint32_t)etf_fb_int(&b->fb, call, MOVE_TO, 0))
                          : ETF_NONE;
  if (to != ETF_NONE)
    b->buffer_of_value[to] = b->buffer_of_value[from];
}

static void add_step(builder *b, const etf_instruction *instruction) {
  const etf_fb_table call = etf_fb_table_at(&b->fb, instruction->table_at);
  b->first_operand = b->flow->operands.count;
  if (instruction->kind == ETF_INSTRUCTION_KERNEL)
    add_kernel(b, instruction, etf_fb_vector_of(&b->fb, call, CALL_ARGUMENTS, 4));
  else if (instruction->kind == ETF_INSTRUCTION_DELEGATE)
    add_delegate(b, instruction, call, etf_fb_vector_of(&b->fb, call, CALL_ARGUMENTS, 4));
  else
    add_control_flow(b, instruction->kind, call);
  const etf_step step = {instruction, NULL, b->flow->operands.count - b->first_operand};
  b->out_of_memory |= !ETF_APPEND(b->flow->steps, step);
}

// Only kernels of other libraries, such as Cortex-M's, take scratch memory as an argument.
static void settle_state(etf_dataflow *flow) {
  for (etf_buffer *buffer = flow->buffers.items; buffer != ETF_END_OF(flow->buffers); buffer++) {
    if (buffer->kind != ETF_BUFFER_SCRATCH || buffer->value == ETF_NONE)
      continue;
    const etf_model_value *value = &flow->values.items[buffer->value];
    const etf_text user = buffer->first_use == ETF_NONE
                              ? (etf_text){0}
                              : flow->steps.items[buffer->first_use].instruction->name;
    if (is_stored(value) || value->name.size_bytes || buffer->first_use != buffer->last_use ||
        etf_text_starts_with(user, "aten::") || etf_text_starts_with(user, "llama::"))
      buffer->kind = ETF_BUFFER_STATE;
  }
}

static void add_steps(builder *b, const etf_instruction *instructions, const etf_method *method) {
  const etf_fb_table plan = etf_fb_table_at(&b->fb, method->table_at);
  const etf_fb_vector inputs = etf_fb_vector_of(&b->fb, plan, PLAN_INPUTS, 4),
                      outputs = etf_fb_vector_of(&b->fb, plan, PLAN_OUTPUTS, 4);
  for (size_t i = 0; i < inputs.count && can_go_on(b); i++) {
    const uint32_t value = value_at(b, inputs, 4, i);
    if (value != ETF_NONE)
      b->buffer_of_value[value] = add_buffer_for(b, value, ETF_BUFFER_INPUT);
  }
  for (b->step = 0; b->step < method->instruction_count && can_go_on(b); b->step++)
    add_step(b, &instructions[b->step]);
  for (size_t i = 0; i < outputs.count && can_go_on(b); i++) {
    const uint32_t value = value_at(b, outputs, 4, i);
    const uint32_t buffer = value == ETF_NONE ? ETF_NONE : buffer_to_read(b, value);
    if (buffer != ETF_NONE)
      b->flow->buffers.items[buffer].is_output = true;
  }
}

// The list starts with an entry that is not used.
static void read_arenas(builder *b, etf_fb_table plan) {
  const etf_fb_vector sizes = etf_fb_vector_of(&b->fb, plan, PLAN_ARENAS, 8);
  for (size_t i = 1; i < sizes.count && can_go_on(b); i++) {
    const uint64_t size_bytes = etf_load(b->fb.data + sizes.at + 8 * i, 8);
    b->fb.damaged |= size_bytes > ETF_MAX_TENSOR_BYTES;
    b->out_of_memory |= !ETF_APPEND(b->flow->arena_bytes, (int64_t)size_bytes);
  }
}

etf_status etf_dataflow_build(etf_dataflow *flow, const etf_program *program,
                              const etf_method *method, etf_error *error) {
  *flow = (etf_dataflow){.is_unsure = method->has_jumps};
  builder b = {flow, program->fb};
  const etf_fb_table plan = etf_fb_table_at(&b.fb, method->table_at);
  b.out_of_memory = !etf_read_values(&flow->values, &b.fb, plan);
  const size_t count = flow->values.count;
  uint32_t *by_value = malloc((2 * count + 1) * sizeof *by_value);
  if (!by_value)
    return ETF_NO_MEMORY(error);
  memset(by_value, 0xff, 2 * count * sizeof *by_value);
  b.buffer_of_value = by_value;
  b.step_that_returns = by_value + count;
  read_arenas(&b, plan);
  add_steps(&b, etf_method_instructions(program, method), method);
  free(by_value);
  free(b.buffer_at_location.items);
  etf_dictionary_free(&b.locations);
  if (b.out_of_memory)
    return ETF_NO_MEMORY(error);
  if (b.fb.damaged)
    return ETF_FAIL(error, ETF_ERROR_FORMAT, ETF_MODEL_IS_DAMAGED);
  for (size_t i = 0, first = 0; i < flow->steps.count;
       first += flow->steps.items[i++].operand_count)
    if (flow->steps.items[i].operand_count)
      flow->steps.items[i].operands = &flow->operands.items[first];
  settle_state(flow);
  return ETF_OK;
}

void etf_dataflow_free(etf_dataflow *flow) {
  free(flow->values.items);
  free(flow->buffers.items);
  free(flow->operands.items);
  free(flow->steps.items);
  free(flow->arena_bytes.items);
}

void etf_buffer_lifetime(const etf_dataflow *flow, const etf_buffer *buffer, uint32_t *first,
                         uint32_t *last) {
  const bool is_state = buffer->kind == ETF_BUFFER_STATE, is_used = buffer->first_use != ETF_NONE;
  *first = is_used && !is_state && buffer->kind != ETF_BUFFER_INPUT ? buffer->first_use : 0;
  *last = is_used ? buffer->last_use : 0;
  if ((is_state || buffer->is_output) && flow->steps.count)
    *last = (uint32_t)flow->steps.count - 1;
}
