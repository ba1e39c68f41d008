// The parts of a .pte file that name an instruction: its operator or backend, and its tensors.
#ifndef ETF_MODEL_PROGRAM_H
#define ETF_MODEL_PROGRAM_H

#include "base/array.h"
#include "base/flatbuffer.h"
#include "base/input.h"
#include "model/bundle.h"

// The numbers are those of the schema's InstructionArguments.
typedef enum etf_instruction_kind {
  ETF_INSTRUCTION_KERNEL = 1,
  ETF_INSTRUCTION_DELEGATE = 2,
  ETF_INSTRUCTION_MOVE = 3,
  ETF_INSTRUCTION_JUMP = 4,
  ETF_INSTRUCTION_FREE = 5
} etf_instruction_kind;

// Also the kinds of a later schema.
static inline bool etf_is_control_flow(etf_instruction_kind kind) {
  return kind >= ETF_INSTRUCTION_MOVE;
}

typedef struct etf_instruction {
  etf_instruction_kind kind;
  etf_text name, overload; // "aten::add" and "out"; or a backend's id.
  size_t first_argument, argument_count;
  etf_text blob;     // What a backend made of its part. Absent if the file does not hold it whole.
  uint32_t table_at; // Of its arguments, in the FlatBuffer.
} etf_instruction;

// A tensor argument. A list stands for its first tensor, as in ExecuTorch's kernel keys.
typedef struct etf_tensor_argument {
  int32_t value; // Its index among the method's values.
  int32_t dtype;
  uint32_t rank, dim_order_count;
  const uint8_t *sizes; // 32-bit, at any alignment.
  const uint8_t *dim_order;
  bool is_bound; // A run may have smaller sizes.
} etf_tensor_argument;

// `index` is the value's.
etf_tensor_argument etf_read_tensor_argument(etf_fb *fb, etf_fb_table tensor, int32_t index);

typedef struct etf_operator {
  etf_text name, overload;
} etf_operator;

typedef struct etf_method {
  etf_text name;
  size_t first_chain, chain_count, instruction_count;
  bool has_jumps, has_external_tensors;
  size_t first_input, input_count; // Its tensor inputs, among the arguments.
  int64_t constant;                // If it only returns a number, as get_max_seq_len does; or -1.
  uint32_t table_at;               // In the FlatBuffer.
} etf_method;

typedef struct etf_program {
  etf_input input;
  etf_text bytes;  // Of the .pte file.
  etf_text bundle; // The .bpte file around it, if any.
  etf_fb fb;
  uint64_t id; // As its runs store it.
  ETF_ARRAY(etf_method) methods;
  ETF_ARRAY(size_t) chain_starts; // Into `instructions`; a method's end follows its last chain.
  ETF_ARRAY(etf_instruction) instructions;
  ETF_ARRAY(etf_tensor_argument) arguments;
  ETF_ARRAY(etf_operator) operators; // Every method's table, with repeats.
  ETF_ARRAY(etf_text) data_names;    // Of the weights that it holds for its delegates.
} etf_program;

#define ETF_MODEL_IS_DAMAGED                                                                       \
  "the model is damaged or cut short: it points outside itself; export or copy it again"

// Close the program whatever these return. `data` must outlive it.
etf_status etf_program_open(etf_program *program, const char *path, etf_error *error);
etf_status etf_program_parse(etf_program *program, const uint8_t *data, size_t size_bytes,
                             etf_error *error);
void etf_program_close(etf_program *program);

// Of the file's size and its first 4 MiB, where the instructions are.
enum { ETF_MODEL_HASH_BYTES = 17 };
void etf_program_hash(const etf_program *program, char digits[ETF_MODEL_HASH_BYTES]);

// The size of what `data_names` names at that index; 0 if the file does not say.
uint64_t etf_named_data_bytes(const etf_program *program, size_t index);

// Null if it has none of that name.
const etf_method *etf_program_method(const etf_program *program, const char *name);

// All of the method's, with one chain behind the other. Null if it has none.
static inline const etf_instruction *etf_method_instructions(const etf_program *program,
                                                             const etf_method *method) {
  return method->instruction_count
             ? &program->instructions.items[program->chain_starts.items[method->first_chain]]
             : NULL;
}

// Null if the method has no such instruction.
const etf_instruction *etf_program_instruction(const etf_program *program, const etf_method *method,
                                               int32_t chain, int32_t index);

bool etf_has_dynamic_arguments(const etf_program *program, const etf_instruction *instruction);

#endif
