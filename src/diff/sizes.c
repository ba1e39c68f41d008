// What two models take, from their files alone.
#include "diff/steps.h"

#include "plan/memory.h"

static etf_status measure(etf_models models, int64_t sizes[ETF_SIZE_KINDS]) {
  const etf_model alone = {models.items->program};
  etf_memory memory;
  etf_error error;
  const etf_status status =
      etf_memory_build(&memory, NULL, &(etf_selection){.models = {&alone, 1}}, 0, &error);
  sizes[ETF_PLANNED_SIZE] = memory.summary.planned_bytes;
  sizes[ETF_WEIGHTS_SIZE] = memory.summary.weight_bytes + memory.summary.delegate_bytes;
  sizes[ETF_FILE_SIZE] = (int64_t)alone.program->bytes.size_bytes;
  etf_memory_free(&memory);
  return status;
}

static bool has_own_method(const etf_program *program, const etf_program *other) {
  for (const etf_method *one = program->methods.items; one != ETF_END_OF(program->methods); one++)
    if (one->instruction_count && !etf_program_method(other, one->name.data))
      return true;
  return false;
}

bool etf_diff_sizes(etf_diff *diff, etf_report *const sides[2]) {
  static const char *const names[ETF_SIZE_KINDS][2] = {
      {"planned", "planned memory"}, {"weights", "weights"}, {"file", "file"}};
  const etf_models before = sides[0]->options.selection.models,
                   after = sides[1]->options.selection.models;
  if (before.count != 1 || after.count != 1 || !before.items->program || !after.items->program)
    return true;
  const etf_program *first = before.items->program, *second = after.items->program;
  diff->has_renamed_methods = diff->evidence.compares_all_methods &&
                              has_own_method(first, second) && has_own_method(second, first);
  // One file that was given for both sides says nothing of what changed.
  if (diff->evidence.seconds == 0 && first->input.id.inode &&
      etf_same_file(first->input.id, second->input.id))
    return true;
  int64_t sizes[2][ETF_SIZE_KINDS];
  const etf_status statuses[] = {measure(before, sizes[0]), measure(after, sizes[1])};
  diff->has_sizes = statuses[0] == ETF_OK && statuses[1] == ETF_OK;
  for (size_t i = 0; i < ETF_SIZE_KINDS; i++) {
    const double rise = (double)(sizes[1][i] - sizes[0][i]);
    diff->sizes[i] = (etf_size_change){names[i][0], names[i][1], sizes[0][i], sizes[1][i],
                                       rise == 0 ? 0 : 100 * rise / (double)sizes[0][i]};
  }
  return statuses[0] != ETF_ERROR_MEMORY && statuses[1] != ETF_ERROR_MEMORY;
}
