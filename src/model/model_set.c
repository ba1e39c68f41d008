// Nothing inside an ETRecord names its .pte file, so names and order have to tell.
#include "model/model_set.h"

#include "read/file_kinds.h"

bool etf_have_programs(etf_models models) {
  return models.count && models.items->program;
}

bool etf_have_etrecords(etf_models models) {
  for (size_t i = 0; i < models.count; i++)
    if (models.items[i].etrecord)
      return true;
  return false;
}

static etf_text stem_of(etf_text name) {
  for (size_t end = name.size_bytes; end--;)
    if (name.data[end] == '.')
      return (etf_text){name.data, end};
  return name;
}

bool etf_have_same_stem(etf_text first, etf_text second) {
  return first.data && second.data && etf_text_same(stem_of(first), stem_of(second));
}

static etf_status refuse_more(const char *path, etf_error *error) {
  return ETF_FAIL(error, ETF_ERROR_TOO_LARGE, "%s: a command takes the files of up to %d models",
                  path, ETF_MAX_MODEL_FILES);
}

etf_status etf_model_set_add_program(etf_model_set *set, const char *path, etf_error *error) {
  if (set->program_count == ETF_MAX_MODEL_FILES)
    return refuse_more(path, error);
  set->program_names[set->program_count] = etf_text_of(etf_path_name(path));
  return etf_program_open(&set->programs[set->program_count++], path, error);
}

etf_status etf_model_set_add_etrecord(etf_model_set *set, const char *path, etf_text table,
                                      etf_error *error) {
  if (set->etrecord_count == ETF_MAX_MODEL_FILES)
    return refuse_more(path, error);
  set->etrecord_names[set->etrecord_count] = etf_text_of(etf_path_name(path));
  if (etf_refuse_other_path(path, ETF_FILE_ETRECORD, error) != ETF_OK)
    return ETF_ERROR_FORMAT;
  const etf_status status =
      etf_etrecord_parse(&set->etrecords[set->etrecord_count++], table, error);
  if (status != ETF_OK)
    etf_error_name_file(error, path);
  return status;
}

// The first model that has no ETRecord yet, and has that name unless it is absent; or null.
static etf_model *model_without_etrecord(etf_model_set *set, etf_text name) {
  for (etf_model *model = set->models; model < set->models + set->program_count; model++)
    if (!model->etrecord && (!name.data || etf_have_same_stem(model->name, name)))
      return model;
  return NULL;
}

etf_models etf_model_set_pair(etf_model_set *set) {
  size_t count = set->program_count;
  for (size_t i = 0; i < count; i++)
    set->models[i] = (etf_model){&set->programs[i], NULL, set->program_names[i]};
  bool is_paired[ETF_MAX_MODEL_FILES] = {false};
  for (size_t i = 0; i < set->etrecord_count; i++) {
    etf_model *model = model_without_etrecord(set, set->etrecord_names[i]);
    is_paired[i] = model != NULL;
    if (model)
      model->etrecord = &set->etrecords[i];
  }
  for (size_t i = 0; i < set->etrecord_count; i++) {
    if (is_paired[i])
      continue;
    if (set->etrecord_count == set->program_count)
      model_without_etrecord(set, (etf_text){0})->etrecord = &set->etrecords[i];
    else
      set->models[count++] = (etf_model){NULL, &set->etrecords[i], set->etrecord_names[i]};
  }
  return (etf_models){set->models, count};
}

void etf_model_set_close(etf_model_set *set) {
  for (size_t i = 0; i < set->program_count; i++)
    etf_program_close(&set->programs[i]);
  for (size_t i = 0; i < set->etrecord_count; i++)
    etf_etrecord_close(&set->etrecords[i]);
}
