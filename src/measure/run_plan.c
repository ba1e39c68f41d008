// All that can be checked from the .pte file is checked before the runtime sees it.
#include "measure/run_plan.h"

#include "device/protocol.h"
#include "format/bytes.h"
#include "measure/inner_values.h"
#include "model/dataflow.h"
#include "model/describe.h"
#include "read/file_kinds.h"

#include <etfast/values.h>

#include <errno.h>
#include <stdlib.h>

// XNNPACK would crash for want of them.
static bool needs_data(const etf_program *program, const etf_method *method) {
  etf_dictionary names = {0};
  for (size_t i = 0; i < program->data_names.count; i++)
    if (etf_dictionary_add(&names, program->data_names.items[i]) == ETF_NONE)
      etf_die("out of memory");
  const size_t *starts = program->chain_starts.items + method->first_chain;
  bool needs = method->has_external_tensors;
  for (size_t i = starts[0]; !needs && i < starts[method->chain_count]; i++)
    needs = etf_xnn_needs_other_weights(program->instructions.items[i].blob, &names);
  etf_dictionary_free(&names);
  return needs;
}

static void add_method(etf_run_plan *plan, const etf_method *method) {
  for (size_t i = 0; i < plan->methods.count; i++)
    if (etf_text_is(method->name, plan->methods.items[i].name))
      return;
  const etf_method_plan one = {.path = plan->copy ? plan->copy_path : plan->path,
                               .name = method->name.data};
  if (strlen(one.name) != method->name.size_bytes)
    etf_die("%s is damaged: a method's name holds a zero", plan->path);
  if (!ETF_APPEND(plan->methods, one))
    etf_die("out of memory");
}

static void add_named_method(etf_run_plan *plan, const char *name) {
  const etf_program *program = &plan->program;
  const etf_method *method = etf_program_method(program, name);
  if (method) {
    add_method(plan, method);
    return;
  }
  etf_printer names = {0};
  for (size_t i = 0; i < program->methods.count; i++)
    etf_printf(&names, "%s%s", i ? ", " : "", program->methods.items[i].name.data);
  etf_die("%s has no method '%s'; pass --all-methods, or choose one with --method: %.*s",
          plan->path, name, (int)names.bytes.count, names.bytes.items);
}

static void choose_methods(etf_run_plan *plan, const etf_workload *work) {
  const etf_program *program = &plan->program;
  const bool has_forward = etf_program_method(program, "forward");
  for (size_t i = 0; i < work->methods.count; i++)
    add_named_method(plan, work->methods.items[i]);
  if (!work->methods.count && !work->takes_all_methods && has_forward) {
    add_named_method(plan, "forward");
    plan->methods_with_inputs = 1;
  }
  const bool takes_all =
      work->takes_all_methods || work->adds_other_methods || !plan->methods.count;
  for (size_t i = 0; takes_all && i < program->methods.count; i++)
    if (program->methods.items[i].instruction_count)
      add_method(plan, &program->methods.items[i]);
  if (!plan->methods.count)
    add_named_method(plan, "forward");
  if (!plan->methods_with_inputs)
    plan->methods_with_inputs = plan->methods.count;
}

typedef struct share {
  size_t first, count;
} share;

// The methods take theirs off the list in turn.
static share share_of(const etf_run_plan *plan, size_t given, const char *flag, size_t index) {
  share own = {0};
  size_t total = 0;
  for (size_t i = 0; given && i < plan->methods_with_inputs; i++) {
    const size_t count =
        etf_program_method(&plan->program, plan->methods.items[i].name)->input_count;
    if (i == index)
      own = (share){total, count};
    total += count;
  }
  if (total != given)
    etf_die(
        "the %s %zu tensor inputs, and %s gave %zu; '%s' takes %s",
        plan->methods_with_inputs > 1 ? "methods have" : "method has", total, flag, given,
        plan->methods.items[index].name,
        etf_describe_inputs(&plan->program,
                            etf_program_method(&plan->program, plan->methods.items[index].name)));
  return own;
}

static void check_shapes(const etf_program *program, const etf_method *method,
                         const etf_paths *shapes) {
  for (size_t i = 0; i < shapes->count; i++) {
    const etf_tensor_argument *input = &etf_inputs_of(program, method)[i];
    int32_t sizes[ETF_MAX_RANK];
    uint32_t rank;
    if (!etf_parse_shape(shapes->items[i], sizes, &rank))
      etf_die("--shape takes sizes such as 1,128, not '%s'", shapes->items[i]);
    bool fits = rank == input->rank;
    for (uint32_t dim = 0; fits && dim < rank; dim++)
      fits = input->is_bound ? sizes[dim] <= etf_size_in(input, dim)
                             : sizes[dim] == etf_size_in(input, dim);
    if (!fits)
      etf_die("--shape %s does not fit input %zu of '%s', which takes %s; only a shape with <= is "
              "dynamic",
              shapes->items[i], i, method->name.data, etf_describe_inputs(program, method));
  }
}

static void choose_test_case(etf_method_plan *one, const etf_run_plan *plan,
                             const etf_workload *work, bool takes_inputs) {
  const size_t count =
      plan->program.bundle.data ? etf_bundle_case_count(plan->program.bundle, one->name) : 0;
  const bool has_own_inputs = one->inputs.count || one->shapes.count || etf_generates(work);
  const uint64_t wanted = takes_inputs ? work->test_case.count : 0;
  if (work->test_case.is_given && has_own_inputs)
    etf_die("--test-case cannot go with other inputs");
  if (work->test_case.is_given && takes_inputs && wanted >= count)
    etf_die("%s has %zu test cases for '%s', counted from 0", plan->path, count, one->name);
  one->bundle = count && !has_own_inputs ? plan->program.bundle : (etf_text){0};
  one->test_case = (size_t)wanted;
}

static void survey_values(etf_method_plan *one, const etf_program *program) {
  etf_dataflow flow;
  etf_error error;
  const etf_status status =
      etf_dataflow_build(&flow, program, etf_program_method(program, one->name), &error);
  for (const etf_buffer *buffer = flow.buffers.items;
       status == ETF_OK && buffer != ETF_END_OF(flow.buffers); buffer++) {
    if (buffer->kind != ETF_BUFFER_STATE)
      continue;
    one->has_state = true;
    one->has_shared_state |= buffer->location.arena == ETF_SHARED_ARENA;
    if (!buffer->location.arena && !ETF_APPEND(one->unplanned_state, buffer->value))
      etf_die("out of memory");
  }
  for (uint32_t i = 0; status == ETF_OK && i < flow.values.count; i++)
    if (flow.values.items[i].tensor.is_bound && !ETF_APPEND(one->dynamic_values, i))
      etf_die("out of memory");
  etf_dataflow_free(&flow);
}

static bool is_of_xnnpack(const etf_instruction *instruction) {
  return instruction->kind == ETF_INSTRUCTION_DELEGATE &&
         etf_text_is(instruction->name, ETF_XNNPACK_BACKEND);
}

// The runtime loads a copy of a model that is in a bundle, or whose backend is to be renamed.
static void copy_if_needed(etf_run_plan *plan, bool shows_inner_values) {
  const etf_program *program = &plan->program;
  const etf_instruction *first = program->instructions.items,
                        *end = ETF_END_OF(program->instructions);
  bool is_needed = program->bundle.data;
  for (const etf_instruction *one = first; one != end; one++)
    is_needed |= shows_inner_values && is_of_xnnpack(one);
  if (!is_needed)
    return;
  // A device may have no /tmp and no /dev/fd, but the current folder there is the job's own.
  const bool is_on_device = getenv(ETF_CHECKPOINTS_VARIABLE);
  static unsigned count;
  snprintf(plan->copy_path, sizeof plan->copy_path, ".copy-%u", count++);
  FILE *copy = plan->copy = is_on_device ? fopen(plan->copy_path, "wbe") : tmpfile();
  bool ok = copy && fwrite(program->bytes.data, program->bytes.size_bytes, 1, copy) == 1;
  for (const etf_instruction *one = first; ok && shows_inner_values && one != end; one++)
    if (is_of_xnnpack(one))
      ok = fseek(copy, one->name.data - program->bytes.data, SEEK_SET) == 0 &&
           fputs(ETF_INNER_VALUES_BACKEND, copy) >= 0;
  if (!ok || fflush(copy) != 0)
    etf_die("cannot copy %s to a temporary file: %s", plan->path, strerror(errno));
  if (!is_on_device)
    snprintf(plan->copy_path, sizeof plan->copy_path, "/dev/fd/%d", fileno(copy));
}

void etf_run_plan_open(etf_run_plan *plan, const char *path, const etf_workload *work) {
  etf_error error;
  *plan = (etf_run_plan){.path = path};
  const etf_program *program = &plan->program;
  etf_require(etf_program_open(&plan->program, path, &error), &error);
  for (size_t i = 0; i < work->data.count; i++)
    etf_require(etf_refuse_other_path(work->data.items[i], ETF_FILE_WEIGHTS, &error), &error);
  copy_if_needed(plan, work->shows_inner_values);
  choose_methods(plan, work);
  for (size_t i = 0; i < plan->methods.count; i++) {
    etf_method_plan *one = &plan->methods.items[i];
    const etf_method *method = etf_program_method(program, one->name);
    if (!work->data.count && needs_data(program, method))
      etf_die("the weights of %s are kept in another file; name it with --data FILE.ptd", path);
    one->data = work->data;
    one->side = work->side;
    const share inputs = share_of(plan, work->input_files.count, "--input", i),
                shapes = share_of(plan, work->shapes.count, "--shape", i);
    if (inputs.count)
      one->inputs = (etf_input_files){work->input_files.items + inputs.first, inputs.count};
    if (shapes.count)
      one->shapes = (etf_paths){work->shapes.items + shapes.first, shapes.count};
    check_shapes(program, method, &one->shapes);
    choose_test_case(one, plan, work, i < plan->methods_with_inputs);
    survey_values(one, program);
  }
  if (etf_generates(work))
    etf_plan_generation(plan, work);
}

void etf_run_plan_advise(const etf_run_plan *plan, const etf_workload *work) {
  const etf_program *program = &plan->program;
  for (size_t i = 0; i < plan->methods.count && !work->inputs.count && !work->shapes.count; i++) {
    const etf_method_plan *one = &plan->methods.items[i];
    if (one->prompt_tokens && one->new_tokens < work->new_tokens.count)
      etf_warn("the model's context holds %u tokens, so only %u new ones are generated",
               (unsigned)(one->prompt_tokens + one->new_tokens), (unsigned)one->new_tokens);
    if (one->prompt_tokens > work->prompt_tokens.count)
      etf_warn("'%s' takes exactly %u tokens, so the prompt has %u", one->prefill->name,
               (unsigned)one->tokens_at_once, (unsigned)one->prompt_tokens);
    if (one->prompt_tokens || one->bundle.data)
      continue;
    if (etf_is_language_model(program, etf_program_method(program, one->name)) &&
        etf_program_method(program, "get_max_seq_len"))
      etf_warn("'%s' is a language model; --prompt-tokens N --new-tokens N runs it as one",
               one->name);
    else if (program->bundle.data)
      etf_warn("%s has no test case for '%s', so its inputs are made up", plan->path, one->name);
  }
}

static void free_lists(const etf_method_plan *one) {
  free(one->unplanned_state.items);
  free(one->dynamic_values.items);
  free(one->sizes);
}

void etf_run_plan_close(etf_run_plan *plan) {
  if (plan->copy)
    fclose(plan->copy);
  for (etf_method_plan *one = plan->methods.items; one != ETF_END_OF(plan->methods); one++) {
    if (one->prefill)
      free_lists(one->prefill);
    free(one->prefill);
    free_lists(one);
  }
  free(plan->methods.items);
  etf_program_close(&plan->program);
}
