// How a language model's methods are run to make tokens.
#include "measure/run_plan.h"

#include "format/bytes.h"
#include "model/describe.h"

#include <stdlib.h>

const char *etf_describe_inputs(const etf_program *program, const etf_method *method) {
  static etf_describer describer;
  const etf_instruction all = {.kind = ETF_INSTRUCTION_KERNEL,
                               .first_argument = method->first_input,
                               .argument_count = method->input_count};
  const etf_text shapes = etf_describe_shapes(&describer, program, &all);
  return shapes.size_bytes ? shapes.data : "no tensors";
}

static int64_t constant_of(const etf_program *program, const char *name) {
  const etf_method *method = etf_program_method(program, name);
  return method && method->constant > 0 ? method->constant : INT32_MAX;
}

// The most tokens that it takes; 0 unless it takes tokens [1, n], and then the first one's position
// [1] or each one's [n].
static int32_t most_tokens(const etf_program *program, const etf_method *method) {
  const etf_tensor_argument *inputs = etf_inputs_of(program, method);
  const bool takes_tokens = method->input_count == 2 && inputs[0].rank >= 2 &&
                            etf_size_in(&inputs[0], 0) == 1 && inputs[1].rank == 1 &&
                            inputs[1].dtype == ETF_INT64 &&
                            (etf_size_in(&inputs[1], 0) == 1 ||
                             (inputs[1].is_bound == inputs[0].is_bound &&
                              etf_size_in(&inputs[1], 0) >= etf_size_in(&inputs[0], 1)));
  return takes_tokens ? ETF_MAX(etf_size_in(&inputs[0], 1), 0) : 0;
}

bool etf_is_language_model(const etf_program *program, const etf_method *method) {
  const int32_t most = most_tokens(program, method);
  return most == 1 || (most > 1 && etf_inputs_of(program, method)->is_bound);
}

// A count of tokens that the model surely has. Without a table to go by, it is a small one.
static uint32_t vocabulary_of(const etf_program *program, const etf_method *method) {
  int64_t least = constant_of(program, "get_vocab_size");
  const etf_instruction *instructions = etf_method_instructions(program, method);
  for (size_t i = 0; i < method->instruction_count; i++) {
    const etf_instruction *one = &instructions[i];
    const etf_tensor_argument *table =
        one->argument_count ? &program->arguments.items[one->first_argument] : NULL;
    if (table && table->rank == 2 && etf_text_holds(one->name, "::embedding"))
      least = ETF_MIN(least, etf_size_in(table, 0));
  }
  return least == INT32_MAX ? 16 : (uint32_t)ETF_MAX(least, 1);
}

static void plan_one(etf_method_plan *one, const etf_program *program, const etf_workload *work) {
  const etf_method *method = etf_program_method(program, one->name);
  if (!etf_is_language_model(program, method))
    etf_die("to generate, a method must take tokens [1,n] and an int64 position, as an export with "
            "a KV cache does; '%s' takes %s",
            one->name, etf_describe_inputs(program, method));
  const etf_method *reader =
      one->prefill ? etf_program_method(program, one->prefill->name) : method;
  const int64_t at_once = constant_of(program, "get_max_seq_len");
  int64_t context = constant_of(program, "get_max_context_len");
  context = ETF_MIN(context == INT32_MAX ? at_once : context, INT32_MAX);
  one->tokens_at_once = (uint32_t)most_tokens(program, reader);
  if (!one->tokens_at_once)
    etf_die("the method that reads the prompt takes no tokens");
  uint64_t prompt_tokens = work->prompt_tokens.count;
  if (etf_is_language_model(program, reader))
    one->tokens_at_once = (uint32_t)ETF_MIN(one->tokens_at_once, at_once);
  else // It takes only whole pieces.
    prompt_tokens =
        (prompt_tokens + one->tokens_at_once - 1) / one->tokens_at_once * one->tokens_at_once;
  if (prompt_tokens >= (uint64_t)context)
    etf_die("the model's context holds %lld tokens, which leaves no room after the prompt; lower "
            "--prompt-tokens",
            (long long)context);
  one->prompt_tokens = (uint32_t)prompt_tokens;
  one->new_tokens =
      (uint32_t)ETF_MIN(work->new_tokens.count, (uint64_t)context - one->prompt_tokens);
  one->vocabulary = vocabulary_of(program, method);
}

// Of just two such methods, one that takes many tokens reads the prompt for one that takes one.
static void join_prefill(etf_run_plan *plan) {
  etf_method_plan *found[2] = {NULL, NULL};
  size_t count = 0;
  for (etf_method_plan *one = plan->methods.items; one != ETF_END_OF(plan->methods); one++) {
    const int32_t most = most_tokens(&plan->program, etf_program_method(&plan->program, one->name));
    if (most)
      found[most > 1] = one;
    count += most > 0;
  }
  if (count != 2 || !found[0] || !found[1])
    return;
  if (!(found[0]->prefill = malloc(sizeof *found[1])))
    etf_die("out of memory");
  *found[0]->prefill = *found[1];
  plan->methods.count--;
  memmove(found[1], found[1] + 1,
          (size_t)(ETF_END_OF(plan->methods) - found[1]) * sizeof *found[1]);
}

void etf_plan_generation(etf_run_plan *plan, const etf_workload *work) {
  bool generates = false;
  join_prefill(plan);
  for (etf_method_plan *one = plan->methods.items; one != ETF_END_OF(plan->methods); one++)
    if (etf_is_language_model(&plan->program, etf_program_method(&plan->program, one->name))) {
      plan_one(one, &plan->program, work);
      generates = true;
    }
  if (!generates)
    plan_one(plan->methods.items, &plan->program, work);
}
