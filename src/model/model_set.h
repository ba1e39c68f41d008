// The .pte files and ETRecords that a user has given, paired up by model.
#ifndef ETF_MODEL_MODEL_SET_H
#define ETF_MODEL_MODEL_SET_H

#include "model/etrecord.h"
#include "model/program.h"

// What is known of one model. Either part may be null.
typedef struct etf_model {
  const etf_program *program;
  const etf_etrecord *etrecord;
  etf_text name; // Of its .pte file, or else of its ETRecord; without the folder.
} etf_model;

typedef struct etf_models {
  const etf_model *items;
  size_t count;
} etf_models;

bool etf_have_programs(etf_models models);
bool etf_have_etrecords(etf_models models);

// Whether two files' names are the same up to their last dots.
bool etf_have_same_stem(etf_text first, etf_text second);

enum { ETF_MAX_MODEL_FILES = 32 }; // Of each kind.

// A zeroed one is empty. It must not be moved, and it points into the paths and tables that it
// gets. Close it whatever its functions return.
typedef struct etf_model_set {
  etf_program programs[ETF_MAX_MODEL_FILES];
  etf_etrecord etrecords[ETF_MAX_MODEL_FILES];
  etf_text program_names[ETF_MAX_MODEL_FILES], etrecord_names[ETF_MAX_MODEL_FILES];
  size_t program_count, etrecord_count;
  etf_model models[2 * ETF_MAX_MODEL_FILES];
} etf_model_set;

// The messages name the file. `table` is as for etf_etrecord_parse.
etf_status etf_model_set_add_program(etf_model_set *set, const char *path, etf_error *error);
etf_status etf_model_set_add_etrecord(etf_model_set *set, const char *path, etf_text table,
                                      etf_error *error);

// An ETRecord goes with the .pte file that has its name. The others go together in their order, if
// there are equally many. The models with a program come first, in their order.
etf_models etf_model_set_pair(etf_model_set *set);
void etf_model_set_close(etf_model_set *set);

#endif
