// What the flags mean for one model: which methods run, and on what. Failures end the program.
#ifndef ETF_MEASURE_RUN_PLAN_H
#define ETF_MEASURE_RUN_PLAN_H

#include "measure/method_plan.h"
#include "measure/workload.h"
#include "model/program.h"

#include <stdio.h>

// It must not be moved.
typedef struct etf_run_plan {
  const char *path;
  etf_program program;
  ETF_ARRAY(etf_method_plan) methods;
  size_t methods_with_inputs; // The first of them, which share out the files and shapes.
  FILE *copy;                 // If there is one, the runtime loads the model from it.
  char copy_path[32];
} etf_run_plan;

static inline const etf_tensor_argument *etf_inputs_of(const etf_program *program,
                                                       const etf_method *method) {
  return method->input_count ? &program->arguments.items[method->first_input] : NULL;
}

static inline int32_t etf_size_in(const etf_tensor_argument *tensor, size_t dim) {
  return (int32_t)etf_load32(tensor->sizes + 4 * dim);
}

// For a last message, so it is never freed.
const char *etf_describe_inputs(const etf_program *program, const etf_method *method);

// Whether the method takes tokens and their position.
bool etf_is_language_model(const etf_program *program, const etf_method *method);
// Makes the language models among the plan's methods generate. An encoder beside them just runs.
void etf_plan_generation(etf_run_plan *plan, const etf_workload *work);

void etf_run_plan_open(etf_run_plan *plan, const char *path, const etf_workload *work);
// Warns where the plan may not be what the user meant.
void etf_run_plan_advise(const etf_run_plan *plan, const etf_workload *work);
void etf_run_plan_close(etf_run_plan *plan);

// Leaves both with the same methods in the same order, and with the same shapes where they can.
void etf_match_plans(etf_run_plan plans[2], bool advises);

#endif
