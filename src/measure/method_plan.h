// One method to load, and where its inputs come from.
#ifndef ETF_MEASURE_METHOD_PLAN_H
#define ETF_MEASURE_METHOD_PLAN_H

#include "measure/input_file.h"
#include "options/option.h"

ETF_BEGIN_DECLS

typedef struct etf_value_list {
  uint32_t *items;
  size_t count, capacity;
} etf_value_list;

// With only a path and a name, the inputs are made up.
typedef struct etf_method_plan {
  const char *path, *name;
  etf_input_files inputs; // One for each tensor input, or none.
  etf_paths shapes;       // The same.
  etf_paths data;
  etf_text bundle; // Absent unless the inputs come from its test case.
  size_t test_case;
  int32_t (*sizes)[ETF_MAX_RANK]; // For each tensor input, where another model has set them.
  uint32_t side;                  // Of a diff.
  // The values that hold state, and for which the export has planned no memory.
  etf_value_list unplanned_state;
  etf_value_list dynamic_values;
  bool has_state, has_shared_state;
  uint32_t prompt_tokens, new_tokens, tokens_at_once, vocabulary; // All 0 unless it is to generate.
  struct etf_method_plan *prefill; // Another method, which takes the prompt; or null.
} etf_method_plan;

static inline bool etf_makes_inputs_up(const etf_method_plan *plan) {
  return !plan->inputs.count && !plan->bundle.data;
}

// Takes a tensor input at its bounds, and gives it the plan's shape and bytes. Failures end the
// program.
void etf_method_plan_fill(const etf_method_plan *plan, size_t index, etf_model_input *input);

// Takes sizes such as "1,128" or "1x128". False if the text is not that.
bool etf_parse_shape(const char *text, int32_t sizes[ETF_MAX_RANK], uint32_t *rank);

ETF_END_DECLS

#endif
