// A file goes before a shape alone, and that before a bundled input.
#include "measure/method_plan.h"

#include "model/bundle.h"
#include "terminal/command_line.h"

#include <etfast/values.h>

#include <stdlib.h>

bool etf_parse_shape(const char *text, int32_t sizes[ETF_MAX_RANK], uint32_t *rank) {
  static const char between[] = ",x []()";
  *rank = 0;
  for (char *end; *(text += strspn(text, between)); text = end) {
    const unsigned long long size = strtoull(text, &end, 10);
    if (end == text || size > INT32_MAX || *rank == ETF_MAX_RANK)
      return false;
    sizes[(*rank)++] = (int32_t)size;
  }
  return true;
}

// False if the sizes pass the input's bounds.
static bool shrink(etf_model_input *input, const int32_t *sizes, uint32_t rank) {
  input->size_bytes = etf_dtype_size(input->dtype);
  for (uint32_t i = 0; i < rank; i++) {
    if (rank != input->rank || sizes[i] < 0 || sizes[i] > input->sizes[i])
      return false;
    input->sizes[i] = sizes[i];
    input->size_bytes *= (size_t)sizes[i];
  }
  return rank == input->rank;
}

static void take_bundled(const etf_method_plan *plan, size_t index, etf_model_input *input) {
  etf_bundled_tensor tensor;
  if (!etf_bundle_input(plan->bundle, plan->name, plan->test_case, index, &tensor) ||
      tensor.dtype != input->dtype || !shrink(input, tensor.sizes, tensor.rank) ||
      tensor.data.size_bytes != input->size_bytes ||
      (tensor.dim_order.size_bytes &&
       !etf_text_same(tensor.dim_order, (etf_text){(const char *)input->dim_order, input->rank})))
    etf_die("input %zu of the bundled test case %zu does not fit method '%s'; bundle it again, or "
            "pass --input",
            index, plan->test_case, plan->name);
  etf_model_input_allocate(input);
  if (input->size_bytes)
    memcpy(input->bytes, tensor.data.data, input->size_bytes);
}

void etf_method_plan_fill(const etf_method_plan *plan, size_t index, etf_model_input *input) {
  int32_t sizes[ETF_MAX_RANK];
  uint32_t rank;
  if (plan->shapes.count &&
      !(etf_parse_shape(plan->shapes.items[index], sizes, &rank) && shrink(input, sizes, rank)))
    etf_die("--shape %s does not fit its input", plan->shapes.items[index]);
  if (plan->sizes)
    shrink(input, plan->sizes[index], input->rank);
  if (plan->inputs.count)
    etf_model_input_read(input, plan->inputs.items[index]);
  else if (plan->bundle.data)
    take_bundled(plan, index, input);
  else
    etf_model_input_make_up(input, index);
}
