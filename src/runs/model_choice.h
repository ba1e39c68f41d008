// Chooses, among the models whose files the user has given, the one that a run is of.
#ifndef ETF_RUNS_MODEL_CHOICE_H
#define ETF_RUNS_MODEL_CHOICE_H

#include "model/model_set.h"
#include "runs/identity.h"

typedef struct etf_model_choice {
  etf_models given;
  const etf_model *for_all;                  // Where there is no choice to make.
  const etf_model **of_recorded;             // By the trace's models; each may be null.
  bool is_accepted[2 * ETF_MAX_MODEL_FILES]; // By `given`, so that each file is hashed once.
} etf_model_choice;

// With `is_one_model`, the trace's models are only several exports of one. It fails if the files
// are of none of the models that ran. Free it whatever this returns.
etf_status etf_model_choice_open(etf_model_choice *choice, etf_models given,
                                 const etf_identities *recorded, bool is_one_model,
                                 etf_error *error);
void etf_model_choice_free(etf_model_choice *choice);

// It fails if the trace's hashes show that this model's .pte file holds a program that did not run.
etf_status etf_check_model_file(etf_model_choice *choice, const etf_model *model,
                                const etf_trace *trace, const etf_identities *recorded,
                                etf_error *error);

// `*model` is null if there is none. A run that names no model goes by its instructions, and it is
// an error if they fit several.
etf_status etf_choose_model(const etf_model_choice *choice, const etf_identity *run,
                            const etf_span_tree *tree, const etf_model **model, etf_error *error);

#endif
