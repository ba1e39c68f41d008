// Operators, dtypes and shapes as text.
#ifndef ETF_MODEL_DESCRIBE_H
#define ETF_MODEL_DESCRIBE_H

#include "base/dictionary.h"
#include "base/printer.h"
#include "model/program.h"
#include "model/xnn_graph.h"

// PyTorch's name for it, or "unknown".
const char *etf_dtype_name(int32_t dtype);

// Holds the texts below, which are absent when memory runs out. Zero it first.
typedef struct etf_describer {
  etf_dictionary texts;
  etf_printer draft;
  bool failed;
} etf_describer;

void etf_describer_free(etf_describer *describer);

// "aten::add.out", or a backend's id.
etf_text etf_describe_operator(etf_describer *describer, etf_text name, etf_text overload);

// "float32[1,3,8,8] float32[1,4,6,6]@0,2,3,1": each tensor, with its dim order where that is not
// the plain one.
etf_text etf_describe_shapes(etf_describer *describer, const etf_program *program,
                             const etf_instruction *instruction);

etf_text etf_describe_tensor(etf_describer *describer, const etf_tensor_argument *tensor);

// The same for a node's inputs, without a bias, and its output. With `has_dynamic_inputs`, only a
// constant's sizes are known to hold for a run.
etf_text etf_describe_xnn_shapes(etf_describer *describer, const etf_xnn_graph *graph,
                                 const etf_xnn_node *node, bool has_dynamic_inputs);

// "v1/6;0,1|6;0,1": ExecuTorch's kernel key.
etf_text etf_describe_kernel_key(etf_describer *describer, const etf_program *program,
                                 const etf_instruction *instruction);

// "float32(0,1) x2": the same for people.
etf_text etf_describe_kernel_types(etf_describer *describer, const etf_program *program,
                                   const etf_instruction *instruction);

// "[1,3,8]".
etf_text etf_describe_list(etf_describer *describer, const int64_t *items, size_t count);

#endif
