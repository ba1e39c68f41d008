// A kernel's work, from its arguments. Flops are counted as torch.utils.flop_counter does: padding
// and masked positions count, and a bias does not.
#include "model/cost.h"

#include "model/describe.h"
#include "model/kernel_formulas.h"

typedef struct kernel {
  const etf_dataflow *flow;
  const etf_step *step;
  etf_kernel_formula rule;
  const etf_model_value *first, *last_read, *out; // Its tensors; each may be null.
  bool has_bounds;
} kernel;

static const etf_model_value *value_of(const kernel *k, size_t operand) {
  return &k->flow->values.items[k->step->operands[operand].value];
}

static etf_buffer_kind storage_of(const kernel *k, size_t operand) {
  return k->flow->buffers.items[k->step->operands[operand].buffer].kind;
}

// The operand's index, or the count of them.
static size_t find_argument(const kernel *k, uint32_t argument) {
  size_t i = 0;
  while (i < k->step->operand_count && k->step->operands[i].argument != argument)
    i++;
  return i;
}

static const etf_model_value *tensor_at(const kernel *k, uint32_t argument) {
  const size_t i = find_argument(k, argument);
  return i < k->step->operand_count && value_of(k, i)->is_tensor ? value_of(k, i) : NULL;
}

// NaN for one that a run computes.
static double number_at(const kernel *k, uint32_t argument) {
  const size_t i = find_argument(k, argument);
  const bool is_known = i < k->step->operand_count && value_of(k, i)->is_number &&
                        storage_of(k, i) == ETF_BUFFER_CONSTANT;
  return is_known ? (double)value_of(k, i)->number : NAN;
}

static bool is_switched(const kernel *k) {
  return k->rule.switch_argument && number_at(k, k->rule.switch_argument) > 0;
}

static double size_of(const etf_model_value *value, int axis) {
  return etf_size_at(value->tensor.sizes, value->tensor.rank, axis);
}

static double needed_bytes(const kernel *k, size_t operand) {
  const etf_model_value *value = value_of(k, operand);
  const double whole = (double)value->size_bytes;
  if (k->step->operands[operand].is_written || !k->out || !value->elements)
    return whole;
  if (k->rule.formula == ETF_FORMULA_SKIPS_FIRST && value == k->first)
    return 0;
  if (k->rule.formula == ETF_FORMULA_PART && value == k->first)
    return whole * fmin((double)k->out->elements / (double)value->elements, 1);
  if (k->rule.formula == ETF_FORMULA_LOOKUP && value != k->last_read)
    return whole / size_of(value, 0) * fmin((double)k->last_read->elements, size_of(value, 0));
  return whole;
}

// Only a short list is searched, so that the work does not grow with a long one's square.
static bool is_repeated(const kernel *k, size_t operand) {
  enum { MOST_SEARCHED = 16 };
  const etf_operand *operands = k->step->operands;
  bool found = false;
  for (size_t i = 0; i < operand && i < MOST_SEARCHED; i++)
    found |= operands[i].buffer == operands[operand].buffer && !operands[operand].is_written;
  return found;
}

static double touched_bytes(const kernel *k) {
  double sum = 0;
  for (size_t i = 0; i < k->step->operand_count; i++)
    if (value_of(k, i)->is_tensor && storage_of(k, i) != ETF_BUFFER_SCRATCH && !is_repeated(k, i))
      sum += needed_bytes(k, i);
  return sum;
}

// The values are read and written once. They are the first of update_cache's tensors, and the last
// of index_put_'s.
static double updated_bytes(const kernel *k) {
  const etf_model_value *values =
      etf_text_starts_with(k->step->instruction->name, "llama::") ? k->first : k->last_read;
  return values ? 2 * (double)values->size_bytes : NAN;
}

static etf_work_kind conversion_of(const kernel *k) {
  if (!k->first || !k->out)
    return ETF_WORK_LIGHT;
  const etf_tensor_argument *from = &k->first->tensor, *to = &k->out->tensor;
  if (from->dtype != to->dtype)
    return ETF_WORK_DTYPE;
  const bool is_reordered = from->dim_order_count == to->dim_order_count && to->dim_order_count &&
                            memcmp(from->dim_order, to->dim_order, to->dim_order_count) != 0;
  return is_reordered ? ETF_WORK_LAYOUT : ETF_WORK_LIGHT;
}

static unsigned arithmetic_of(const etf_model_value *value) {
  const char *name = etf_dtype_name(value->tensor.dtype);
  if (strcmp(name, "float32") == 0)
    return ETF_IN_FLOAT32;
  if (strstr(name, "float16"))
    return ETF_IN_16_BITS;
  return strstr(name, "int8") ? ETF_IN_INTEGERS : ETF_IN_OTHER;
}

// Each element of the output takes one output channel's weights. Transposed, each of the input
// takes one input channel's.
static double convolution_flops(const kernel *k, const etf_model_value *input,
                                const etf_model_value *weight) {
  const bool is_transposed = k->rule.formula != ETF_FORMULA_CONVOLUTION || is_switched(k);
  const etf_model_value *image = is_transposed ? input : k->out;
  const int channels = etf_text_holds(k->step->instruction->name, "_nhwc") ? -1 : 1;
  return 2 * (double)image->elements * (double)weight->elements / size_of(image, channels);
}

// With no mask it reads its cache only up to the last query, which depends on the position.
static void add_attention(const kernel *k, const etf_model_value *queries,
                          const etf_model_value *keys, etf_cost *cost) {
  const int tokens = is_switched(k) ? 2 : 1;
  const double room = size_of(keys, tokens);
  double used = number_at(k, k->rule.position) + size_of(queries, tokens);
  if (tensor_at(k, k->rule.mask) || used > room)
    used = room;
  const etf_model_value *values = tensor_at(k, k->rule.right + 1U);
  const double cache_bytes = (double)keys->size_bytes + (values ? (double)values->size_bytes : NAN);
  cost->flops = 2 * used * (double)(queries->elements + k->out->elements);
  cost->bytes -= cache_bytes * (1 - used / room);
}

static void add_heavy(const kernel *k, etf_cost *cost) {
  const etf_model_value *left = tensor_at(k, k->rule.left), *right = tensor_at(k, k->rule.right);
  cost->kind = ETF_WORK_HEAVY;
  cost->flops = NAN;
  if (!left || !right || !k->out)
    return;
  cost->columns = size_of(k->out, -1);
  cost->rows = (double)k->out->elements / cost->columns;
  cost->depth = size_of(left, -1);
  cost->is_convolution =
      k->rule.formula != ETF_FORMULA_PRODUCT && k->rule.formula != ETF_FORMULA_ATTENTION;
  cost->arithmetic =
      arithmetic_of(left) == arithmetic_of(right) ? arithmetic_of(left) : ETF_IN_OTHER;
  if (k->rule.formula == ETF_FORMULA_ATTENTION)
    add_attention(k, left, right, cost);
  else if (k->rule.formula == ETF_FORMULA_PRODUCT)
    cost->flops = 2 * (double)k->out->elements * size_of(left, -1);
  else
    cost->flops = convolution_flops(k, left, right);
  if (storage_of(k, find_argument(k, k->rule.right)) == ETF_BUFFER_CONSTANT) {
    cost->weight_bytes = (double)right->size_bytes;
    cost->has_float_weights = arithmetic_of(right) & (ETF_IN_FLOAT32 | ETF_IN_16_BITS);
  }
}

static void survey(kernel *k) {
  for (size_t i = 0; i < k->step->operand_count; i++) {
    const etf_model_value *value = value_of(k, i);
    if (!value->is_tensor)
      continue;
    k->has_bounds |= value->tensor.is_bound;
    if (k->step->operands[i].is_written) {
      k->out = k->out ? k->out : value;
    } else {
      k->first = k->first ? k->first : value;
      k->last_read = value;
    }
  }
}

etf_cost etf_kernel_cost(const etf_dataflow *flow, const etf_step *step) {
  kernel k = {flow, step, etf_kernel_formula_of(step->instruction->name)};
  const etf_formula formula = k.rule.formula;
  if (formula == ETF_FORMULA_NONE)
    return ETF_UNKNOWN_COST;
  etf_cost cost = {.kind = ETF_WORK_LIGHT, .suits_xnnpack = k.rule.suits_xnnpack};
  if (formula == ETF_FORMULA_NO_DATA)
    return cost;
  survey(&k);
  cost.bytes = cost.most_bytes =
      formula == ETF_FORMULA_UPDATE ? updated_bytes(&k) : touched_bytes(&k);
  if (formula == ETF_FORMULA_QUANTIZE)
    cost.kind = ETF_WORK_QUANTIZE;
  else if (formula == ETF_FORMULA_LAYOUT)
    cost.kind = ETF_WORK_LAYOUT;
  else if (formula == ETF_FORMULA_CONVERT)
    cost.kind = conversion_of(&k);
  else if (k.rule.right)
    add_heavy(&k, &cost);
  cost.copies_as_is = etf_text_is(step->instruction->name, "aten::expand_copy") && k.first &&
                      k.out && k.first->elements == k.out->elements &&
                      k.first->tensor.rank == k.out->tensor.rank;
  cost.most_flops = cost.flops;
  if (k.has_bounds) {
    cost.bytes = NAN;
    cost.flops = cost.kind == ETF_WORK_HEAVY ? NAN : 0;
  }
  return cost;
}
