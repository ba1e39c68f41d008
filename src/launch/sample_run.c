// Each input goes to the runner as raw bytes, with its shape.
#include "launch/sample_run.h"

#include "measure/run_job.h"
#include "read/trace.h"
#include "terminal/help.h"
#include "terminal/progress.h"

#include <signal.h>

static etf_sample_input make_input(const etf_tensor_argument *tensor, const etf_method_plan *method,
                                   size_t index) {
  int32_t sizes[ETF_MAX_RANK];
  uint8_t order[ETF_MAX_RANK];
  etf_model_input input = {tensor->dtype,
                           tensor->rank,
                           sizes,
                           order,
                           .size_bytes = etf_dtype_size(tensor->dtype),
                           .is_static = !tensor->is_bound};
  for (uint32_t dim = 0; dim < tensor->rank; dim++) {
    if (dim == ETF_MAX_RANK || tensor->dim_order_count != tensor->rank ||
        !memchr(tensor->dim_order, (int)dim, tensor->rank) ||
        __builtin_mul_overflow(input.size_bytes, etf_size_in(tensor, dim), &input.size_bytes))
      etf_die("%s is damaged: input %zu has an impossible shape", method->path, index);
    sizes[dim] = etf_size_in(tensor, dim);
    order[dim] = tensor->dim_order[dim];
  }
  etf_method_plan_fill(method, index, &input);
  etf_sample_input made = {{{input.dtype, input.rank}, input.bytes}};
  for (size_t dim = 0, used = 0; dim < input.rank; dim++) {
    made.view.shape.sizes[dim] = sizes[dim];
    used += (size_t)snprintf(made.shape + used, sizeof made.shape - used, "%d,", (int)sizes[dim]);
  }
  etf_set_strides(&made.view.shape, order);
  etf_scratch_file_of(&made.raw, (etf_text){(const char *)input.bytes, input.size_bytes});
  return made;
}

etf_sample etf_make_sample(const etf_program *program, const etf_method_plan *plan) {
  const etf_method *method = etf_program_method(program, plan->name);
  etf_sample sample = {0};
  for (size_t i = 0; i < method->input_count; i++)
    if (!ETF_APPEND(sample, make_input(&etf_inputs_of(program, method)[i], plan, i)))
      etf_die("out of memory");
  return sample;
}

void etf_sample_free(etf_sample *sample) {
  for (size_t i = 0; i < sample->count; i++) {
    fclose(sample->items[i].raw.file);
    free((void *)sample->items[i].view.data);
  }
  free(sample->items);
}

typedef ETF_ARRAY(etf_given_option) given_options;

// One that the runner does not have stays as it is.
static void add_option(given_options *all, const char *flag, const char *text,
                       const etf_option *otherwise) {
  const etf_option *option;
  for (size_t i = 0;
       (option = etf_command_option(&etf_run_job_command, i)) && strcmp(option->flag, flag) != 0;
       i++) {
  }
  if (!ETF_APPEND(*all, (etf_given_option){option ? option : otherwise, text}))
    etf_die("out of memory");
}

etf_trace *etf_run_sample(const etf_sample *sample, const etf_arguments *arguments,
                          const char *const *more, const etf_model *model) {
  given_options all = {0};
  for (const etf_given_option *one = arguments->given;
       one != arguments->given + arguments->given_count; one++)
    if (!strstr("--input --shape --test-case", one->option->flag))
      add_option(&all, one->option->flag, one->text, one->option);
  for (; *more; more += 2)
    add_option(&all, more[0], more[1], NULL);
  for (size_t i = 0; i < sample->count; i++) {
    add_option(&all, "--input", sample->items[i].raw.path, NULL);
    add_option(&all, "--shape", sample->items[i].shape, NULL);
  }
  etf_printer recording = {0};
  const etf_runner_end end = etf_launch_runner(
      &etf_run_job_command, "run", &(etf_arguments){arguments->operands, all.items, 1, all.count},
      &model, &recording);
  if (end != ETF_RUNNER_FINISHED || etf_progress_was_interrupted())
    exit(end == ETF_RUNNER_FAILED ? ETF_EXIT_BAD_INPUT : 128 + SIGINT);
  etf_trace *trace = calloc(1, sizeof *trace);
  etf_error error = {"out of memory"};
  etf_require(trace ? etf_trace_add_recording(trace, etf_printed(&recording), &error)
                    : ETF_ERROR_MEMORY,
              &error);
  free(recording.bytes.items);
  free(all.items);
  return trace;
}
