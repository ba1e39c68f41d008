// Reads ExecuTorch's program.fbs, as untrusted input.
#include "model/program.h"

#include "format/bytes.h"
#include "format/model_hash.h"
#include "model/program_schema.h"
#include "read/file_kinds.h"

#include <stdlib.h>

typedef struct parser {
  etf_program *program;
  etf_fb fb;
  int64_t budget; // Shared tables must not make the work outgrow the file.
  bool out_of_memory;
  etf_fb_vector values, operators, delegates;
  etf_text segments; // The part of the file behind the FlatBuffer.
} parser;

static bool can_go_on(parser *p) {
  return --p->budget >= 0 && !p->fb.damaged && !p->out_of_memory;
}

static etf_fb_table item_at(parser *p, etf_fb_vector vector, int32_t index) {
  p->fb.damaged |= (uint32_t)index >= vector.count;
  return (uint32_t)index < vector.count ? etf_fb_item(&p->fb, vector.at, (size_t)index)
                                        : (etf_fb_table){0};
}

static etf_text name_of(parser *p, etf_fb_table table, uint32_t field) {
  etf_text name = etf_fb_string(&p->fb, table, field);
  p->fb.damaged |= name.size_bytes > MAX_NAME_BYTES;
  return name.data ? name : (etf_text){"", 0};
}

static int32_t int_at(const parser *p, etf_fb_vector vector, size_t index) {
  return (int32_t)etf_load32(p->fb.data + vector.at + 4 * index);
}

etf_tensor_argument etf_read_tensor_argument(etf_fb *fb, etf_fb_table tensor, int32_t index) {
  const etf_fb_vector sizes = etf_fb_vector_of(fb, tensor, TENSOR_SIZES, 4),
                      order = etf_fb_vector_of(fb, tensor, TENSOR_DIM_ORDER, 1);
  fb->damaged |= sizes.count > ETF_MAX_RANK || order.count > ETF_MAX_RANK;
  return (etf_tensor_argument){index,
                               (int32_t)etf_fb_scalar(fb, tensor, TENSOR_DTYPE, 1, 0),
                               sizes.count,
                               order.count,
                               fb->data + sizes.at,
                               fb->data + order.at,
                               etf_fb_scalar(fb, tensor, TENSOR_DYNAMISM, 1, 0) != 0};
}

static bool add_if_tensor(parser *p, int32_t index) {
  etf_fb *fb = &p->fb;
  etf_fb_table value = item_at(p, p->values, index);
  if (etf_fb_scalar(fb, value, UNION_TAG, 1, 0) != VALUE_TENSOR)
    return false;
  p->out_of_memory |=
      !ETF_APPEND(p->program->arguments,
                  etf_read_tensor_argument(fb, etf_fb_child(fb, value, UNION_MEMBER), index));
  return true;
}

static void add_argument(parser *p, int32_t index) {
  etf_fb_table value = item_at(p, p->values, index);
  uint64_t tag = etf_fb_scalar(&p->fb, value, UNION_TAG, 1, 0);
  if (tag != VALUE_TENSOR_LIST && tag != VALUE_OPTIONAL_TENSOR_LIST && tag != VALUE_INT_LIST) {
    add_if_tensor(p, index);
    return;
  }
  etf_fb_vector items = etf_fb_vector_of(&p->fb, etf_fb_child(&p->fb, value, UNION_MEMBER), 0, 4);
  p->budget -= items.count; // A method's dataflow goes through all of them.
  for (size_t i = 0; tag != VALUE_INT_LIST && i < items.count && can_go_on(p); i++)
    if (int_at(p, items, i) != -1 && add_if_tensor(p, int_at(p, items, i)))
      return;
}

// Damage here costs only what the blob would have told, so it is marked in a copy.
static etf_text blob_of(const parser *p, etf_fb_table delegate) {
  etf_fb fb = p->fb;
  const etf_fb_table place = etf_fb_child(&fb, delegate, DELEGATE_BLOB);
  const bool is_segment = etf_fb_scalar(&fb, place, BLOB_IS_SEGMENT, 1, 0) == 1;
  const etf_fb_vector list = etf_fb_vector_of(
      &fb, etf_fb_root(&fb), is_segment ? PROGRAM_SEGMENTS : PROGRAM_INLINE_BLOBS, 4);
  const uint64_t index = etf_fb_scalar(&fb, place, BLOB_INDEX, 4, 0);
  if (!place.at || index >= list.count)
    return (etf_text){0};
  const etf_fb_table entry = etf_fb_item(&fb, list.at, (size_t)index);
  if (!is_segment)
    return etf_fb_bytes(&fb, entry, 0);
  const uint64_t offset = etf_fb_scalar(&fb, entry, SEGMENT_OFFSET, 8, 0),
                 size_bytes = etf_fb_scalar(&fb, entry, SEGMENT_SIZE, 8, 0);
  if (offset >= p->segments.size_bytes || size_bytes > p->segments.size_bytes - offset)
    return (etf_text){0};
  return (etf_text){p->segments.data + offset, (size_t)size_bytes};
}

static etf_instruction parse_instruction(parser *p, etf_fb_table table) {
  etf_instruction instruction = {
      .kind = (etf_instruction_kind)etf_fb_scalar(&p->fb, table, UNION_TAG, 1, 0),
      .name = {"", 0},
      .first_argument = p->program->arguments.count,
      .table_at = etf_fb_target(&p->fb, table, UNION_MEMBER)};
  if (instruction.kind != ETF_INSTRUCTION_KERNEL && instruction.kind != ETF_INSTRUCTION_DELEGATE)
    return instruction;
  bool is_kernel = instruction.kind == ETF_INSTRUCTION_KERNEL;
  etf_fb_table call = etf_fb_child(&p->fb, table, UNION_MEMBER);
  etf_fb_table target =
      item_at(p, is_kernel ? p->operators : p->delegates, etf_fb_int(&p->fb, call, CALL_INDEX, 0));
  instruction.name = name_of(p, target, OPERATOR_NAME);
  if (is_kernel)
    instruction.overload = name_of(p, target, OPERATOR_OVERLOAD);
  else
    instruction.blob = blob_of(p, target);
  if (!is_kernel)
    p->budget -= etf_fb_vector_of(&p->fb, call, CALL_SCRATCH, 4).count;
  etf_fb_vector arguments = etf_fb_vector_of(&p->fb, call, CALL_ARGUMENTS, 4);
  for (size_t i = 0; i < arguments.count && can_go_on(p); i++)
    add_argument(p, int_at(p, arguments, i));
  instruction.argument_count = p->program->arguments.count - instruction.first_argument;
  return instruction;
}

static void parse_signature(parser *p, etf_fb_table plan, etf_method *method) {
  etf_fb *fb = &p->fb;
  const etf_fb_vector inputs = etf_fb_vector_of(fb, plan, PLAN_INPUTS, 4),
                      outputs = etf_fb_vector_of(fb, plan, PLAN_OUTPUTS, 4);
  p->budget -= (int64_t)outputs.count + etf_fb_vector_of(fb, plan, PLAN_ARENAS, 8).count;
  method->first_input = p->program->arguments.count;
  for (size_t i = 0; i < inputs.count && can_go_on(p); i++)
    method->input_count += add_if_tensor(p, int_at(p, inputs, i));
  method->constant = -1;
  if (method->instruction_count || outputs.count != 1)
    return;
  const etf_fb_table value = item_at(p, p->values, int_at(p, outputs, 0));
  if (etf_fb_scalar(fb, value, UNION_TAG, 1, 0) == VALUE_INT)
    method->constant = (int64_t)etf_fb_scalar(fb, etf_fb_child(fb, value, UNION_MEMBER), 0, 8, 0);
}

static bool has_external_tensors(parser *p) {
  bool found = false;
  for (size_t i = 0; i < p->values.count && can_go_on(p); i++) {
    const etf_fb_table value = etf_fb_item(&p->fb, p->values.at, i);
    if (etf_fb_scalar(&p->fb, value, UNION_TAG, 1, 0) != VALUE_TENSOR)
      continue;
    const etf_fb_table extra =
        etf_fb_child(&p->fb, etf_fb_child(&p->fb, value, UNION_MEMBER), TENSOR_EXTRA);
    found |= etf_fb_scalar(&p->fb, extra, EXTRA_LOCATION, 1, 0) == LOCATION_EXTERNAL;
  }
  return found;
}

static void parse_data_names(parser *p) {
  const etf_fb_vector all = etf_fb_vector_of(&p->fb, etf_fb_root(&p->fb), PROGRAM_NAMED_DATA, 4);
  for (size_t i = 0; i < all.count && can_go_on(p); i++)
    p->out_of_memory |= !ETF_APPEND(p->program->data_names,
                                    name_of(p, etf_fb_item(&p->fb, all.at, i), NAMED_DATA_KEY));
}

static void parse_method(parser *p, etf_fb_table plan) {
  etf_program *program = p->program;
  etf_fb *fb = &p->fb;
  p->values = etf_fb_vector_of(fb, plan, PLAN_VALUES, 4);
  p->operators = etf_fb_vector_of(fb, plan, PLAN_OPERATORS, 4);
  p->delegates = etf_fb_vector_of(fb, plan, PLAN_DELEGATES, 4);
  for (size_t i = 0; i < p->operators.count && can_go_on(p); i++) {
    etf_fb_table table = etf_fb_item(fb, p->operators.at, i);
    const etf_operator entry = {name_of(p, table, OPERATOR_NAME),
                                name_of(p, table, OPERATOR_OVERLOAD)};
    p->out_of_memory |= !ETF_APPEND(program->operators, entry);
  }
  etf_fb_vector chains = etf_fb_vector_of(fb, plan, PLAN_CHAINS, 4);
  etf_method method = {name_of(p, plan, PLAN_NAME), program->chain_starts.count, chains.count,
                       .table_at = plan.at};
  for (size_t chain = 0; chain < chains.count && can_go_on(p); chain++) {
    p->out_of_memory |= !ETF_APPEND(program->chain_starts, program->instructions.count);
    etf_fb_vector list =
        etf_fb_vector_of(fb, etf_fb_item(fb, chains.at, chain), CHAIN_INSTRUCTIONS, 4);
    for (size_t i = 0; i < list.count && can_go_on(p); i++, method.instruction_count++) {
      const etf_instruction instruction = parse_instruction(p, etf_fb_item(fb, list.at, i));
      method.has_jumps |= instruction.kind == ETF_INSTRUCTION_JUMP;
      p->out_of_memory |= !ETF_APPEND(program->instructions, instruction);
    }
  }
  parse_signature(p, plan, &method);
  method.has_external_tensors = has_external_tensors(p);
  p->out_of_memory |= !ETF_APPEND(program->chain_starts, program->instructions.count) ||
                      !ETF_APPEND(program->methods, method);
}

static etf_status find_model(etf_program *program, etf_text file, etf_error *error) {
  program->bundle = etf_starts_as_bundle(file) ? file : (etf_text){0};
  program->bytes = program->bundle.data ? etf_bundle_model(file) : file;
  if (etf_text_has_at(program->bytes, 4, "ET12"))
    return ETF_OK;
  if (etf_refuse_other_kind(file, ETF_FILE_MODEL, error) != ETF_OK)
    return ETF_ERROR_FORMAT;
  return ETF_FAIL(
      error, ETF_ERROR_FORMAT,
      program->bundle.data
          ? "the bundled program is damaged or cut short; export or copy it again"
          : "is not an ExecuTorch model: a .pte file has the identifier ET12 at byte 4");
}

etf_status etf_program_parse(etf_program *program, const uint8_t *data, size_t size_bytes,
                             etf_error *error) {
  if (find_model(program, (etf_text){(const char *)data, size_bytes}, error) != ETF_OK)
    return ETF_ERROR_FORMAT;
  data = (const uint8_t *)program->bytes.data;
  size_bytes = program->bytes.size_bytes;
  // Weights follow the FlatBuffer, and are not needed here.
  uint64_t program_bytes = size_bytes, segments_at = size_bytes;
  if (size_bytes >= ETF_PTE_HEADER_BYTES && etf_has_extended_header(data)) {
    program_bytes = etf_load(data + ETF_PTE_PROGRAM_SIZE_AT, 8);
    segments_at = ETF_MIN(etf_load(data + ETF_PTE_SEGMENTS_BASE_AT, 8), size_bytes);
  }
  if (program_bytes > size_bytes)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "cut short: the header promises %s bytes, the file has %s",
                    ETF_GROUPED(program_bytes), ETF_GROUPED(size_bytes));
  parser p = {.program = program,
              .fb = {data, (uint32_t)ETF_MIN(program_bytes, INT32_MAX), 0, false}};
  p.segments = etf_text_from((etf_text){(const char *)data, size_bytes}, (size_t)segments_at);
  p.budget = p.fb.size_bytes + INT64_C(1000000);
  etf_fb_vector plans = etf_fb_vector_of(&p.fb, etf_fb_root(&p.fb), PROGRAM_PLANS, 4);
  for (size_t i = 0; i < plans.count && can_go_on(&p); i++)
    parse_method(&p, etf_fb_item(&p.fb, plans.at, i));
  parse_data_names(&p);
  program->fb = p.fb;
  program->id = etf_model_id(data, (size_t)program_bytes);
  if (p.out_of_memory)
    return ETF_NO_MEMORY(error);
  if (p.fb.damaged || !plans.count)
    return ETF_FAIL(error, ETF_ERROR_FORMAT, ETF_MODEL_IS_DAMAGED);
  if (p.budget < 0)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                    "the model describes far more instructions than a file of its size holds");
  return ETF_OK;
}

etf_status etf_program_open(etf_program *program, const char *path, etf_error *error) {
  *program = (etf_program){0};
  etf_status status = etf_input_open(&program->input, path, error);
  if (status == ETF_OK)
    status = etf_program_parse(program, program->input.data, program->input.size_bytes, error);
  if (status != ETF_OK)
    etf_error_name_file(error, path);
  return status;
}

void etf_program_close(etf_program *program) {
  etf_input_close(&program->input);
  free(program->methods.items);
  free(program->chain_starts.items);
  free(program->instructions.items);
  free(program->arguments.items);
  free(program->operators.items);
  free(program->data_names.items);
  *program = (etf_program){0};
}

uint64_t etf_named_data_bytes(const etf_program *program, size_t index) {
  etf_fb fb = program->fb;
  const etf_fb_vector names = etf_fb_vector_of(&fb, etf_fb_root(&fb), PROGRAM_NAMED_DATA, 4),
                      segments = etf_fb_vector_of(&fb, etf_fb_root(&fb), PROGRAM_SEGMENTS, 4);
  const uint64_t segment =
      etf_fb_scalar(&fb, etf_fb_item(&fb, names.at, index), NAMED_DATA_SEGMENT, 4, 0);
  if (segment >= segments.count)
    return 0;
  return etf_fb_scalar(&fb, etf_fb_item(&fb, segments.at, (size_t)segment), SEGMENT_SIZE, 8, 0);
}

const etf_method *etf_program_method(const etf_program *program, const char *name) {
  for (size_t i = 0; i < program->methods.count; i++)
    if (etf_text_is(program->methods.items[i].name, name))
      return &program->methods.items[i];
  return NULL;
}

const etf_instruction *etf_program_instruction(const etf_program *program, const etf_method *method,
                                               int32_t chain, int32_t index) {
  if (!method || chain < 0 || index < 0 || (size_t)chain >= method->chain_count)
    return NULL;
  const size_t *starts = &program->chain_starts.items[method->first_chain + (size_t)chain];
  return (size_t)index < starts[1] - starts[0]
             ? &program->instructions.items[starts[0] + (size_t)index]
             : NULL;
}

void etf_program_hash(const etf_program *program, char digits[ETF_MODEL_HASH_BYTES]) {
  const uint64_t hash =
      etf_model_hash((const uint8_t *)program->bytes.data, program->bytes.size_bytes);
  snprintf(digits, ETF_MODEL_HASH_BYTES, "%016llx", (unsigned long long)hash);
}

bool etf_has_dynamic_arguments(const etf_program *program, const etf_instruction *instruction) {
  bool found = false;
  for (size_t i = 0; i < instruction->argument_count; i++)
    found |= program->arguments.items[instruction->first_argument + i].is_bound;
  return found;
}
