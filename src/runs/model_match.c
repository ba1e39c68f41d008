// A method fits if it has every instruction that ran, of the same kind and with the same kernel.
#include "runs/model_match.h"

static etf_text before(etf_text text, char separator) {
  const char *found = text.size_bytes ? memchr(text.data, separator, text.size_bytes) : NULL;
  return (etf_text){text.data, found ? (size_t)(found - text.data) : text.size_bytes};
}

static bool agrees(const etf_runs *runs, const etf_node *node, const etf_instruction *instruction) {
  if (!instruction)
    return false;
  if (node->role == ETF_ROLE_DELEGATE_CALL)
    return instruction->kind == ETF_INSTRUCTION_DELEGATE;
  if (node->role == ETF_ROLE_CONTROL)
    return instruction->kind > ETF_INSTRUCTION_DELEGATE;
  if (instruction->kind != ETF_INSTRUCTION_KERNEL)
    return false;
  // Other libraries' kernels may name their spans as they like.
  if (node->role != ETF_ROLE_KERNEL || !etf_text_starts_with(instruction->name, "aten::"))
    return true;
  return etf_text_same(before(etf_short_name(etf_node_name(runs, node)), '.'),
                       etf_text_from(instruction->name, strlen("aten::")));
}

static bool fits(const etf_runs *runs, const etf_method *method, etf_error *error) {
  const etf_node *nodes = runs->tree.nodes.items;
  size_t calls = 0;
  for (const etf_node *node = nodes; node != nodes + runs->tree.nodes.count; node++) {
    if (node->role < ETF_ROLE_OPERATOR_CALL || node->role > ETF_ROLE_KERNEL || node->chain < 0)
      continue;
    calls += node->role != ETF_ROLE_KERNEL;
    const etf_instruction *instruction =
        etf_program_instruction(runs->selection.program, method, node->chain, node->instruction);
    if (!agrees(runs, node, instruction)) {
      etf_text found = !instruction                   ? etf_text_of("nothing")
                       : instruction->name.size_bytes ? instruction->name
                                                      : etf_text_of("a jump, move or free");
      etf_error_set(error, "instruction %d ran %.100s, where method '%.*s' has %.*s",
                    (int)node->instruction, etf_node_name(runs, node).data,
                    (int)method->name.size_bytes, method->name.data, (int)found.size_bytes,
                    found.data);
      return false;
    }
  }
  if (!calls || calls >= method->instruction_count || method->has_jumps ||
      !(runs->tree.role_mask & 1U << ETF_ROLE_EXECUTE))
    return true;
  etf_error_set(error, "a run has %s instructions, where method '%.*s' has %s", ETF_GROUPED(calls),
                (int)method->name.size_bytes, method->name.data,
                ETF_GROUPED(method->instruction_count));
  return false;
}

etf_status etf_match_method(etf_runs *runs) {
  const etf_program *program = runs->selection.program;
  const etf_method *methods = program->methods.items, *end = methods + program->methods.count,
                   *likely = runs->method;
  const char *wanted = runs->selection.method;
  const etf_method *named = methods;
  while (named != end &&
         !etf_text_same(named->name, wanted ? etf_text_of(wanted) : runs->block.name))
    named++;
  if (named == end && wanted)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT, "the model has no method '%s'", wanted);
  likely = named != end ? named : likely ? likely : methods;
  etf_error cause, ignored;
  runs->method = likely;
  if (fits(runs, likely, &cause))
    return ETF_OK;
  for (runs->method = methods; !wanted && runs->method != end; runs->method++)
    if (fits(runs, runs->method, &ignored))
      return ETF_OK;
  runs->method = NULL;
  return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                  "the model does not match the dump: %s; pass the .pte file that was run",
                  cause.message);
}
