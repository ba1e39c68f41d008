// A file is matched by its content first, so it may have been renamed. Then it is matched by its
// name, which is all that an ETRecord on its own has.
#include "runs/model_choice.h"

#include "runs/model_match.h"

#include <stdlib.h>

typedef enum likeness { SAME_ID_AND_NAME, SAME_ID, SAME_NAME, LIKENESS_COUNT } likeness;

static bool is_like(const etf_model *given, const etf_recorded_model *recorded, likeness round) {
  const bool has_id = given->program && given->program->id == recorded->id;
  const bool has_name = etf_have_same_stem(given->name, recorded->name);
  return (has_id || round == SAME_NAME) && (has_name || round == SAME_ID);
}

// False if no model is clearly its own. Only the same content makes a file that of several.
static bool assign(etf_model_choice *choice, const etf_model *given, const etf_identities *recorded,
                   likeness round) {
  size_t count = 0;
  for (size_t i = 0; i < recorded->models.count; i++)
    count += !choice->of_recorded[i] && is_like(given, &recorded->models.items[i], round);
  if (round == SAME_NAME && count > 1)
    return false;
  for (size_t i = 0; i < recorded->models.count; i++)
    if (!choice->of_recorded[i] && is_like(given, &recorded->models.items[i], round))
      choice->of_recorded[i] = given;
  return count > 0;
}

static etf_status refuse(const etf_model *given, const etf_identities *recorded, etf_error *error) {
  enum { MOST_LISTED = 4 };
  etf_printer names = {0};
  for (size_t i = 0; i < ETF_MIN(recorded->models.count, MOST_LISTED); i++) {
    const etf_text name = recorded->models.items[i].name;
    etf_print(&names, i ? ", " : "");
    etf_printf(&names, "%.255s", name.data ? name.data : "one from memory");
  }
  etf_error_set(error,
                "cannot tell which of the dump's models %.*s belongs to: %.*s%s; pass the .pte "
                "file that was run%s",
                ETF_SHOW(given->name), (int)names.bytes.count,
                names.bytes.count ? names.bytes.items : "",
                recorded->models.count > MOST_LISTED ? " and more" : "",
                given->program ? "" : ", and one ETRecord for each .pte file");
  free(names.bytes.items);
  return ETF_ERROR_ARGUMENT;
}

etf_status etf_model_choice_open(etf_model_choice *choice, etf_models given,
                                 const etf_identities *recorded, bool is_one_model,
                                 etf_error *error) {
  *choice = (etf_model_choice){given};
  const bool has_no_choice = given.count == 1 && (is_one_model || recorded->models.count < 2);
  choice->for_all = has_no_choice ? given.items : NULL;
  if (has_no_choice || !given.count || !recorded->models.count)
    return ETF_OK;
  choice->of_recorded =
      (const etf_model **)calloc(recorded->models.count, sizeof *choice->of_recorded);
  if (!choice->of_recorded)
    return ETF_NO_MEMORY(error);
  bool is_assigned[2 * ETF_MAX_MODEL_FILES] = {false}, has_any = false;
  for (likeness round = SAME_ID_AND_NAME; round < LIKENESS_COUNT; round++)
    for (size_t i = 0; i < given.count; i++) {
      is_assigned[i] = is_assigned[i] || assign(choice, &given.items[i], recorded, round);
      has_any |= is_assigned[i];
    }
  // A model of the program's may not have run, but a spare ETRecord may be that of one that has.
  for (size_t i = 0; i < given.count; i++)
    if (!is_assigned[i] && (!has_any || !given.items[i].program))
      return refuse(&given.items[i], recorded, error);
  return ETF_OK;
}

// Two models that each make one delegate call have the same instructions, but not the same flops.
etf_status etf_check_model_file(etf_model_choice *choice, const etf_model *model,
                                const etf_trace *trace, const etf_identities *recorded,
                                etf_error *error) {
  bool *is_accepted = &choice->is_accepted[model - choice->given.items];
  for (size_t i = 0; i < recorded->models.count && !*is_accepted; i++)
    *is_accepted = is_like(model, &recorded->models.items[i], SAME_ID);
  if (!*is_accepted && etf_is_of_another_model(trace, model->program))
    return ETF_FAIL(
        error, ETF_ERROR_ARGUMENT,
        "%.*s is not the file that was run, by its hash; pass that file, or record this one",
        ETF_SHOW(model->name));
  *is_accepted = true;
  return ETF_OK;
}

void etf_model_choice_free(etf_model_choice *choice) {
  free((void *)choice->of_recorded);
}

static etf_status choose_by_instructions(etf_models given, const etf_span_tree *tree,
                                         const etf_model **model, etf_error *error) {
  for (const etf_model *one = given.items; one != ETF_END_OF(given); one++) {
    if (one->program && !etf_program_fits(one->program, tree))
      continue;
    if (*model || !one->program)
      return ETF_FAIL(
          error, ETF_ERROR_ARGUMENT,
          "the dump does not name its models, and their instructions do not tell which runs %.*s "
          "belongs to; record with `etfast record`, or pass one model's files and choose its runs "
          "with --only-runs",
          ETF_SHOW(one->name));
    *model = one;
  }
  return ETF_OK;
}

etf_status etf_choose_model(const etf_model_choice *choice, const etf_identity *run,
                            const etf_span_tree *tree, const etf_model **model, etf_error *error) {
  *model = choice->for_all;
  if (*model || !choice->given.count)
    return ETF_OK;
  if (run->model_number)
    *model = choice->of_recorded[run->model_number - 1];
  else if (tree->role_mask & ETF_INSTRUCTION_ROLES)
    return choose_by_instructions(choice->given, tree, model, error);
  return ETF_OK;
}
