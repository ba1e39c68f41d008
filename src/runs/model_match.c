// A method fits if it has every instruction that ran, of the same kind and with the same kernel.
#include "runs/model_match.h"

#include "read/context.h"

static etf_text before(etf_text text, char separator) {
  const char *found = text.size_bytes ? memchr(text.data, separator, text.size_bytes) : NULL;
  return (etf_text){text.data, found ? (size_t)(found - text.data) : text.size_bytes};
}

static bool agrees(const etf_span_tree *tree, const etf_node *node,
                   const etf_instruction *instruction) {
  if (!instruction)
    return false;
  if (node->role == ETF_ROLE_DELEGATE_CALL)
    return instruction->kind == ETF_INSTRUCTION_DELEGATE;
  if (node->role == ETF_ROLE_CONTROL)
    return etf_is_control_flow(instruction->kind);
  if (instruction->kind != ETF_INSTRUCTION_KERNEL)
    return false;
  // Other libraries' kernels may name their spans as they like.
  if (node->role != ETF_ROLE_KERNEL || !etf_text_starts_with(instruction->name, "aten::"))
    return true;
  return etf_text_same(before(etf_short_name(etf_node_name(tree, node)), '.'),
                       etf_text_from(instruction->name, strlen("aten::")));
}

static etf_text name_of(const etf_instruction *instruction) {
  if (!instruction)
    return etf_text_of("nothing");
  return instruction->name.size_bytes ? instruction->name : etf_text_of("a jump, move or free");
}

static bool fits(const etf_program *program, const etf_span_tree *tree, const etf_method *method,
                 etf_error *error) {
  size_t calls = 0;
  for (const etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++) {
    if (!etf_role_in(node->role, ETF_INSTRUCTION_ROLES) || node->chain < 0)
      continue;
    calls += node->role != ETF_ROLE_KERNEL || etf_node_is_outermost(tree, node);
    const etf_instruction *instruction =
        etf_program_instruction(program, method, node->chain, node->instruction);
    if (!agrees(tree, node, instruction)) {
      const etf_text found = name_of(instruction);
      etf_error_set(error, "instruction %d ran %.100s, where method '%.*s' has %.*s",
                    (int)node->instruction, etf_node_name(tree, node).data, ETF_SHOW(method->name),
                    ETF_SHOW(found));
      return false;
    }
  }
  if (!calls || calls >= method->instruction_count || method->has_jumps ||
      !etf_role_in(ETF_ROLE_EXECUTE, tree->role_mask))
    return true;
  etf_error_set(error, "a run has %s instructions, where method '%.*s' has %s", ETF_GROUPED(calls),
                ETF_SHOW(method->name), ETF_GROUPED(method->instruction_count));
  return false;
}

etf_status etf_match_method(const etf_program *program, const etf_span_tree *tree, etf_text label,
                            const char *wanted, const etf_method **method, etf_error *error) {
  const etf_method *named =
      wanted || label.data ? etf_program_method(program, wanted ? wanted : label.data) : NULL;
  if (!named && wanted)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "the model has no method '%s'", wanted);
  if (named)
    *method = named;
  else if (!*method)
    *method = program->methods.items;
  etf_error cause, ignored;
  if (fits(program, tree, *method, &cause))
    return ETF_OK;
  for (size_t i = 0; i < program->methods.count; i++) {
    *method = &program->methods.items[i];
    if (fits(program, tree, *method, &ignored))
      return ETF_OK;
  }
  *method = NULL;
  return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                  "the model does not match the dump: %s; pass the .pte file that was run",
                  cause.message);
}

bool etf_program_fits(const etf_program *program, const etf_span_tree *tree) {
  etf_error ignored;
  for (size_t i = 0; i < program->methods.count; i++)
    if (fits(program, tree, &program->methods.items[i], &ignored))
      return true;
  return false;
}

size_t etf_print_fitting_methods(etf_printer *out, const etf_program *program,
                                 const etf_span_tree *tree) {
  size_t count = 0;
  etf_error ignored;
  for (size_t i = 0; i < program->methods.count; i++) {
    const etf_method *method = &program->methods.items[i];
    if (!fits(program, tree, method, &ignored))
      continue;
    etf_print(out, count++ ? ", " : "");
    etf_print_bytes(out, method->name.data, method->name.size_bytes);
  }
  return count;
}

bool etf_is_of_another_model(const etf_trace *trace, const etf_program *program) {
  const etf_text recorded = etf_context_value(trace, etf_text_of("model_hash"));
  if (!recorded.data || etf_value_lists(recorded, etf_text_of(ETF_NOT_KNOWN)))
    return false;
  char hash[ETF_MODEL_HASH_BYTES];
  etf_program_hash(program, hash);
  return !etf_value_lists(recorded, etf_text_of(hash));
}
