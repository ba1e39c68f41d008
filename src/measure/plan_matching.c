// Left alone, each model would run at its own bounds or on its own bundled inputs.
#include "measure/run_plan.h"

#include "format/bytes.h"
#include "model/bundle.h"

#include <stdlib.h>

// With --all-methods, the two may have other methods, or in another order.
static void keep_shared_methods(etf_run_plan plans[2], bool advises) {
  const size_t counts[] = {plans[0].methods.count, plans[1].methods.count};
  etf_method_plan *first = plans[0].methods.items, *second = plans[1].methods.items;
  size_t kept = 0;
  for (size_t i = 0; i < counts[0]; i++)
    for (size_t k = kept; k < counts[1]; k++)
      if (strcmp(first[i].name, second[k].name) == 0) {
        const etf_method_plan partner = second[k];
        second[k] = second[kept];
        second[kept] = partner;
        const etf_method_plan own = first[i];
        first[i] = first[kept];
        first[kept++] = own;
        break;
      }
  if (!kept)
    etf_die("the two models have no method in common");
  if (advises && counts[0] + counts[1] > 2 * kept)
    etf_warn("methods that only one model has are left out: %zu", counts[0] + counts[1] - 2 * kept);
  plans[0].methods.count = plans[1].methods.count = kept;
}

// A tensor input, with the sizes that its own plan gives it.
typedef struct planned_input {
  const etf_tensor_argument *tensor;
  etf_bundled_tensor own;
} planned_input;

static planned_input plan_input(const etf_run_plan *plan, const etf_method_plan *one,
                                size_t index) {
  const etf_method *method = etf_program_method(&plan->program, one->name);
  planned_input input = {&plan->program.arguments.items[method->first_input + index]};
  if (one->bundle.data &&
      etf_bundle_input(one->bundle, one->name, one->test_case, index, &input.own))
    return input;
  input.own.rank = ETF_MIN(input.tensor->rank, ETF_MAX_RANK);
  for (size_t dim = 0; dim < input.own.rank; dim++)
    input.own.sizes[dim] = (int32_t)etf_load32(input.tensor->sizes + 4 * dim);
  return input;
}

// The smaller size in each dimension. False if one side cannot take that.
static bool find_common_sizes(const planned_input inputs[2], int32_t *sizes, bool shrinks[2]) {
  if (inputs[0].own.rank != inputs[1].own.rank)
    return false;
  for (size_t dim = 0; dim < inputs[0].own.rank; dim++) {
    sizes[dim] = ETF_MIN(inputs[0].own.sizes[dim], inputs[1].own.sizes[dim]);
    for (size_t side = 0; side < 2; side++) {
      const bool is_smaller = sizes[dim] != inputs[side].own.sizes[dim];
      if (is_smaller && !inputs[side].tensor->is_bound)
        return false;
      shrinks[side] |= is_smaller;
    }
  }
  return true;
}

static size_t count_inputs(const etf_run_plan *plan, const etf_method_plan *one) {
  return etf_program_method(&plan->program, one->name)->input_count;
}

static void match_shapes(etf_run_plan plans[2], size_t index, bool advises) {
  etf_method_plan *const ones[] = {&plans[0].methods.items[index], &plans[1].methods.items[index]};
  const size_t count = count_inputs(&plans[0], ones[0]);
  bool fits = count == count_inputs(&plans[1], ones[1]), shrinks[2] = {false, false};
  int32_t (*sizes)[ETF_MAX_RANK] = calloc(count + 1, sizeof *sizes);
  if (!sizes)
    etf_die("out of memory");
  for (size_t i = 0; fits && i < count; i++)
    fits = find_common_sizes(
        (planned_input[]){plan_input(&plans[0], ones[0], i), plan_input(&plans[1], ones[1], i)},
        sizes[i], shrinks);
  // If one must leave its bundled inputs, both get made-up ones, which are the same.
  for (size_t side = 0; fits && (shrinks[0] || shrinks[1]) && side < 2; side++) {
    if (!(ones[side]->sizes = calloc(count + 1, sizeof *sizes)))
      etf_die("out of memory");
    memcpy(ones[side]->sizes, sizes, count * sizeof *sizes);
    ones[side]->bundle = (etf_text){0};
  }
  free(sizes);
  if (advises && !fits)
    etf_warn("no input shapes fit '%s' of both models, so they do different work", ones[0]->name);
  else if (advises && (shrinks[0] || shrinks[1]))
    etf_warn("the models' inputs to '%s' differ in size, so both run on the smaller; --shape "
             "chooses others",
             ones[0]->name);
}

void etf_match_plans(etf_run_plan plans[2], bool advises) {
  keep_shared_methods(plans, advises);
  for (size_t i = 0; i < plans->methods.count; i++) {
    etf_method_plan *first = &plans[0].methods.items[i], *second = &plans[1].methods.items[i];
    if (!first->prompt_tokens != !second->prompt_tokens)
      etf_die("'%s' generates tokens in only one of the models", first->name);
    first->new_tokens = second->new_tokens = ETF_MIN(first->new_tokens, second->new_tokens);
    first->vocabulary = second->vocabulary = ETF_MIN(first->vocabulary, second->vocabulary);
    if (!first->prompt_tokens && !first->inputs.count && !first->shapes.count)
      match_shapes(plans, i, advises);
  }
}
