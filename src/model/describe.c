// Text is drafted piece by piece, and then kept once however often it comes up.
#include "model/describe.h"

#include "format/bytes.h"

#include <stdlib.h>

const char *etf_dtype_name(int32_t dtype) {
  static const char *const names[] = {[ETF_UINT8] = "uint8",
                                      [ETF_INT8] = "int8",
                                      [ETF_INT16] = "int16",
                                      [ETF_INT32] = "int32",
                                      [ETF_INT64] = "int64",
                                      [ETF_FLOAT16] = "float16",
                                      [ETF_FLOAT32] = "float32",
                                      [ETF_FLOAT64] = "float64",
                                      [ETF_BOOL] = "bool",
                                      [ETF_QINT8] = "qint8",
                                      [ETF_QUINT8] = "quint8",
                                      [ETF_QINT32] = "qint32",
                                      [ETF_BFLOAT16] = "bfloat16",
                                      [ETF_QUINT4X2] = "quint4x2",
                                      [ETF_QUINT2X4] = "quint2x4",
                                      [ETF_BITS16] = "bits16",
                                      [ETF_FLOAT8_E5M2] = "float8_e5m2",
                                      [ETF_FLOAT8_E4M3FN] = "float8_e4m3fn",
                                      [ETF_FLOAT8_E5M2FNUZ] = "float8_e5m2fnuz",
                                      [ETF_FLOAT8_E4M3FNUZ] = "float8_e4m3fnuz",
                                      [ETF_UINT16] = "uint16",
                                      [ETF_UINT32] = "uint32",
                                      [ETF_UINT64] = "uint64"};
  return (uint32_t)dtype < ETF_COUNT_OF(names) && names[dtype] ? names[dtype] : "unknown";
}

void etf_describer_free(etf_describer *describer) {
  etf_dictionary_free(&describer->texts);
  free(describer->draft.bytes.items);
}

static void add_text(etf_describer *describer, etf_text text) {
  if (text.size_bytes)
    etf_print_bytes(&describer->draft, text.data, text.size_bytes);
}

static void add(etf_describer *describer, const char *text) {
  add_text(describer, etf_text_of(text));
}

static void add_number(etf_describer *describer, const char *before, int64_t number) {
  add(describer, before);
  etf_print_signed(&describer->draft, number);
}

static etf_text finish(etf_describer *describer) {
  etf_text text = etf_dictionary_keep(&describer->texts, etf_printed(&describer->draft));
  describer->failed |= !text.data || describer->draft.error;
  describer->draft.bytes.count = 0;
  return text;
}

etf_text etf_describe_operator(etf_describer *describer, etf_text name, etf_text overload) {
  add_text(describer, name);
  add(describer, overload.size_bytes ? "." : "");
  add_text(describer, overload);
  return finish(describer);
}

static void add_dim_order(etf_describer *describer, const char *before,
                          const etf_tensor_argument *tensor) {
  add(describer, before);
  for (size_t i = 0; i < tensor->dim_order_count; i++)
    add_number(describer, i ? "," : "", tensor->dim_order[i]);
}

static void add_tensor(etf_describer *describer, const char *dtype, bool is_bound,
                       const uint8_t *sizes, size_t rank) {
  add(describer, describer->draft.bytes.count ? " " : "");
  add(describer, dtype);
  add(describer, is_bound ? "<=[" : "[");
  for (size_t i = 0; i < rank; i++)
    add_number(describer, i ? "," : "", (int32_t)etf_load32(sizes + 4 * i));
  add(describer, "]");
}

etf_text etf_describe_xnn_shapes(etf_describer *describer, const etf_xnn_graph *graph,
                                 const etf_xnn_node *node, bool has_dynamic_inputs) {
  for (size_t i = 0; i <= ETF_XNN_MAX_INPUTS; i++) {
    const uint32_t index = i < ETF_XNN_MAX_INPUTS ? node->inputs[i] : node->output;
    if (index == ETF_NONE)
      continue;
    const etf_xnn_value *value = &graph->values.items[index];
    add_tensor(describer, value->dtype, has_dynamic_inputs && !value->is_constant, value->dims,
               value->rank);
  }
  return finish(describer);
}

static void add_argument(etf_describer *describer, const etf_tensor_argument *tensor) {
  add_tensor(describer, etf_dtype_name(tensor->dtype), tensor->is_bound, tensor->sizes,
             tensor->rank);
  size_t plain = 0;
  while (plain < tensor->dim_order_count && tensor->dim_order[plain] == plain)
    plain++;
  if (plain < tensor->dim_order_count)
    add_dim_order(describer, "@", tensor);
}

etf_text etf_describe_tensor(etf_describer *describer, const etf_tensor_argument *tensor) {
  add_argument(describer, tensor);
  return finish(describer);
}

etf_text etf_describe_shapes(etf_describer *describer, const etf_program *program,
                             const etf_instruction *instruction) {
  size_t count = instruction->argument_count;
  const etf_tensor_argument *tensors =
      count ? &program->arguments.items[instruction->first_argument] : NULL;
  // A kernel's last argument repeats its output.
  if (count > 1 && instruction->kind == ETF_INSTRUCTION_KERNEL &&
      tensors[count - 1].value == tensors[count - 2].value)
    count--;
  for (size_t k = 0; k < count; k++)
    add_argument(describer, &tensors[k]);
  return finish(describer);
}

etf_text etf_describe_kernel_key(etf_describer *describer, const etf_program *program,
                                 const etf_instruction *instruction) {
  add(describer, "v1");
  for (size_t k = 0; k < instruction->argument_count; k++) {
    const etf_tensor_argument *tensor = &program->arguments.items[instruction->first_argument + k];
    add_number(describer, k ? "|" : "/", tensor->dtype);
    add_dim_order(describer, ";", tensor);
  }
  return finish(describer);
}

static bool same_type(const etf_tensor_argument *a, const etf_tensor_argument *b) {
  return a->dtype == b->dtype && a->dim_order_count == b->dim_order_count &&
         memcmp(a->dim_order, b->dim_order, a->dim_order_count) == 0;
}

etf_text etf_describe_kernel_types(etf_describer *describer, const etf_program *program,
                                   const etf_instruction *instruction) {
  for (size_t k = 0, repeats; k < instruction->argument_count; k += repeats) {
    const etf_tensor_argument *tensor = &program->arguments.items[instruction->first_argument + k];
    for (repeats = 1;
         k + repeats < instruction->argument_count && same_type(tensor, tensor + repeats);)
      repeats++;
    add(describer, k ? ", " : "");
    add(describer, etf_dtype_name(tensor->dtype));
    add_dim_order(describer, "(", tensor);
    add(describer, ")");
    if (repeats > 1)
      add_number(describer, " x", (int64_t)repeats);
  }
  return finish(describer);
}

etf_text etf_describe_list(etf_describer *describer, const int64_t *items, size_t count) {
  add(describer, "[");
  for (size_t i = 0; i < count; i++)
    add_number(describer, i ? "," : "", items[i]);
  add(describer, "]");
  return finish(describer);
}
