// What each instruction of a method reads and writes, and how long each buffer is needed.
#ifndef ETF_MODEL_DATAFLOW_H
#define ETF_MODEL_DATAFLOW_H

#include "base/dictionary.h"
#include "model/values.h"

typedef enum etf_buffer_kind {
  ETF_BUFFER_CONSTANT, // A weight, or a number that was exported.
  ETF_BUFFER_INPUT,
  ETF_BUFFER_STATE,   // It is kept from run to run.
  ETF_BUFFER_SCRATCH, // One instruction's own.
  ETF_BUFFER_RESULT
} etf_buffer_kind;

// The storage behind a value and its views. Steps are places among the method's instructions.
typedef struct etf_buffer {
  etf_buffer_kind kind;
  uint32_t value; // The first that stood for it; ETF_NONE for a delegate's scratch.
  etf_location location;
  uint64_t size_bytes;
  uint32_t first_use, last_use; // Steps; ETF_NONE if none uses it.
  uint32_t writer, writes;      // The last step that wrote it, and how many did.
  bool is_output;
} etf_buffer;

// A list gives one for each of its items.
typedef struct etf_operand {
  uint32_t value, buffer;
  uint32_t argument; // Its place in the call.
  uint32_t source;   // The step that wrote what is read; or ETF_NONE.
  bool is_written;
} etf_operand;

typedef struct etf_step {
  const etf_instruction *instruction;
  etf_operand *operands; // Those that are read come first. Null if it has none.
  size_t operand_count;
} etf_step;

typedef struct etf_dataflow {
  etf_model_values values;
  ETF_ARRAY(etf_buffer) buffers;
  ETF_ARRAY(etf_operand) operands;
  ETF_ARRAY(etf_step) steps;
  ETF_ARRAY(int64_t) arena_bytes;
  bool is_unsure; // Of some lifetimes: the method jumps, or a delegate's output may be a view.
} etf_dataflow;

// Free it whatever this returns. The message does not name the file.
etf_status etf_dataflow_build(etf_dataflow *flow, const etf_program *program,
                              const etf_method *method, etf_error *error);
void etf_dataflow_free(etf_dataflow *flow);

// The first and the last step during which the buffer holds something that is needed.
void etf_buffer_lifetime(const etf_dataflow *flow, const etf_buffer *buffer, uint32_t *first,
                         uint32_t *last);

// The one operator whose result is its input, in another shape.
#define ETF_VIEW_OPERATOR "executorch_prim::et_view"

#endif
