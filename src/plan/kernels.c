// Groups a model's instructions by kernel key, and adds up their spans.
#include "plan/kernels.h"

#include "runs/record_match.h"

#include <math.h>
#include <stdlib.h>

// The describer keeps each text once, so addresses identify them.
static uint32_t row_for(etf_kernels *kernels, etf_dictionary *numbers, etf_text name,
                        etf_text key) {
  const char *const identity[] = {name.data, key.data};
  uint32_t number = etf_dictionary_add(numbers, ETF_KEY(identity));
  if (number == kernels->rows.count &&
      !ETF_APPEND(kernels->rows, (etf_kernel_row){.name = name, .key = key}))
    return ETF_NONE;
  return kernels->describer.failed ? ETF_NONE : number;
}

static bool group_instructions(etf_kernels *kernels, const etf_program *program,
                               uint32_t *row_of_instruction) {
  etf_describer *describer = &kernels->describer;
  etf_dictionary numbers = {0}, called = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < program->instructions.count; i++) {
    const etf_instruction *instruction = &program->instructions.items[i];
    if (instruction->kind != ETF_INSTRUCTION_KERNEL)
      continue;
    etf_text name = etf_describe_operator(describer, instruction->name, instruction->overload);
    row_of_instruction[i] =
        row_for(kernels, &numbers, name, etf_describe_kernel_key(describer, program, instruction));
    ok = row_of_instruction[i] != ETF_NONE && etf_dictionary_add(&called, name) != ETF_NONE;
    if (ok && !kernels->rows.items[row_of_instruction[i]].instructions++)
      kernels->rows.items[row_of_instruction[i]].types =
          etf_describe_kernel_types(describer, program, instruction);
  }
  for (size_t i = 0; ok && i < program->operators.count; i++) {
    etf_text name = etf_describe_operator(describer, program->operators.items[i].name,
                                          program->operators.items[i].overload);
    ok = etf_dictionary_find(&called, name) != ETF_NONE ||
         row_for(kernels, &numbers, name, (etf_text){0}) != ETF_NONE;
  }
  etf_dictionary_free(&numbers);
  etf_dictionary_free(&called);
  return ok;
}

// Each is listed once, in the order of the instructions.
static bool list_modules(etf_kernels *kernels, const etf_program *program, const etf_layer **layers,
                         const uint32_t *row_of_instruction) {
  struct list {
    etf_printer text;
    bool is_begun;
  } *lists = calloc(kernels->rows.count + 1, sizeof *lists);
  etf_dictionary listed = {0};
  bool ok = lists != NULL;
  for (size_t i = 0; ok && i < program->instructions.count; i++) {
    if (program->instructions.items[i].kind != ETF_INSTRUCTION_KERNEL)
      continue;
    struct list *list = &lists[row_of_instruction[i]];
    etf_kernel_row *row = &kernels->rows.items[row_of_instruction[i]];
    const etf_layer layer = layers[i] ? *layers[i] : (etf_layer){0};
    row->layer = list->is_begun ? etf_layers_share(row->layer, layer) : layer;
    list->is_begun = true;
    const etf_text module = etf_dictionary_keep(&kernels->describer.texts, layer.module);
    const void *const key[] = {row, module.data};
    const size_t count = listed.keys.count;
    ok = module.data && etf_dictionary_add(&listed, ETF_KEY(key)) != ETF_NONE;
    if (ok && layer.module.data && listed.keys.count > count) {
      etf_print(&list->text, list->text.bytes.count ? ", " : "");
      etf_print(&list->text, module.size_bytes ? module.data : "(the model's own code)");
    }
  }
  for (size_t i = 0; lists && i < kernels->rows.count; i++) {
    ok = ok && !lists[i].text.error;
    if (ok && lists[i].text.bytes.count)
      ok = (kernels->rows.items[i].modules =
                etf_dictionary_keep(&kernels->describer.texts, etf_printed(&lists[i].text)))
               .data;
    free(lists[i].text.bytes.items);
  }
  free(lists);
  etf_dictionary_free(&listed);
  return ok;
}

static etf_status add_layers(etf_kernels *kernels, const etf_selection *selection,
                             const uint32_t *row_of_instruction, etf_error *error) {
  const etf_program *program = selection->models.items->program;
  const etf_layer **layers =
      (const etf_layer **)calloc(program->instructions.count + 1, sizeof *layers);
  etf_status status = layers ? ETF_OK : ETF_NO_MEMORY(error);
  for (size_t i = 0; status == ETF_OK && i < program->methods.count; i++)
    status = etf_match_instructions(selection->models.items->etrecord, program,
                                    &program->methods.items[i], layers, error);
  if (status == ETF_OK && !list_modules(kernels, program, layers, row_of_instruction))
    status = ETF_NO_MEMORY(error);
  free((void *)layers);
  return status;
}

// A kernel's own span, or its OPERATOR_CALL if it has none.
static bool times_kernel(const etf_span_tree *tree, const etf_node *node) {
  if (node->role == ETF_ROLE_OPERATOR_CALL)
    return !node->has_span_child;
  if (etf_node_is_outermost(tree, node))
    return node->role == ETF_ROLE_KERNEL;
  return tree->nodes.items[node->parent].role == ETF_ROLE_OPERATOR_CALL &&
         (node->role == ETF_ROLE_KERNEL || node->role == ETF_ROLE_PLAIN);
}

static etf_status add_times(etf_kernels *kernels, const etf_trace *trace,
                            const etf_selection *selection, const uint32_t *row_of_instruction,
                            etf_error *error) {
  double latency_us = 0;
  bool has_detail = false;
  etf_runs runs;
  for (etf_runs_begin(&runs, trace, selection, error); etf_runs_next(&runs);) {
    if (!runs.model->program) // It is another model's run.
      continue;
    has_detail |= runs.has_detail && runs.uses_calls;
    latency_us += runs.has_detail ? (double)runs.latency_ticks * runs.us_per_tick : 0;
    for (size_t i = 0; i < runs.tree.nodes.count; i++) {
      const etf_node *node = &runs.tree.nodes.items[i];
      const etf_instruction *instruction =
          times_kernel(&runs.tree, node) ? etf_node_instruction(&runs, node) : NULL;
      if (!instruction || instruction->kind != ETF_INSTRUCTION_KERNEL)
        continue;
      etf_kernel_row *row =
          &kernels->rows.items[row_of_instruction[instruction - selection->models.items->program
                                                                    ->instructions.items]];
      row->calls++;
      row->total_us += (double)etf_node_ticks(node) * runs.us_per_tick;
    }
  }
  for (size_t i = 0; i < kernels->rows.count; i++) {
    kernels->rows.items[i].share_percent =
        latency_us > 0 ? 100 * kernels->rows.items[i].total_us / latency_us : NAN;
    kernels->rows.items[i].reached = kernels->rows.items[i].calls ? "yes" : "no";
  }
  etf_status status = etf_runs_end(&runs);
  if (status == ETF_OK && !has_detail)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "the dump has no run with ExecuTorch's operator detail, so it cannot tell "
                    "which kernels ran");
  return status;
}

static int compare_rows(const void *left, const void *right) {
  const etf_kernel_row *a = left, *b = right;
  if (a->total_us > b->total_us || a->total_us < b->total_us)
    return a->total_us > b->total_us ? -1 : 1;
  int by_name = etf_text_compare(a->name, b->name);
  return by_name ? by_name : etf_text_compare(a->key, b->key);
}

etf_status etf_kernels_list(etf_kernels *kernels, const etf_trace *trace,
                            const etf_selection *selection, etf_error *error) {
  *kernels = (etf_kernels){0};
  uint32_t *row_of_instruction =
      calloc(selection->models.items->program->instructions.count + 1, sizeof *row_of_instruction);
  etf_status status =
      row_of_instruction &&
              group_instructions(kernels, selection->models.items->program, row_of_instruction)
          ? ETF_OK
          : ETF_NO_MEMORY(error);
  if (status == ETF_OK && selection->models.items->etrecord)
    status = add_layers(kernels, selection, row_of_instruction, error);
  if (status == ETF_OK && trace)
    status = add_times(kernels, trace, selection, row_of_instruction, error);
  for (size_t i = 0; !trace && i < kernels->rows.count; i++) {
    kernels->rows.items[i].calls = ETF_ABSENT;
    kernels->rows.items[i].total_us = kernels->rows.items[i].share_percent = NAN;
  }
  ETF_SORT(kernels->rows, compare_rows);
  free(row_of_instruction);
  return status;
}

void etf_kernels_free(etf_kernels *kernels) {
  free(kernels->rows.items);
  etf_describer_free(&kernels->describer);
}
