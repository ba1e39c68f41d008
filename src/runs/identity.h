// Which run a block is: as it was recorded, or else as far as its instructions tell.
#ifndef ETF_RUNS_IDENTITY_H
#define ETF_RUNS_IDENTITY_H

#include "read/trace.h"
#include "runs/span_tree.h"

typedef struct etf_identity {
  etf_text model;         // Its file's name; absent if that is not known.
  uint32_t model_number;  // From 1, among the trace's models; 0 if the run names none.
  etf_text method;        // Absent if no name is known.
  etf_text shapes;        // A JSON list of lists; absent if they were not recorded.
  etf_text shape_words;   // The same as stored: for each input, a 32-bit rank and then its sizes.
  etf_text candidates;    // The model's methods that fit, if several do.
  uint32_t rare_shapes;   // If these shapes are rare: how many rare ones the method has.
  uint32_t method_number; // From 1, by its instructions; 0 if it has none.
  uint32_t fingerprint;   // Of those, and the same in any trace.
  uint8_t flags;          // ETF_RUN_UNTRACED and ETF_RUN_AFTER_WARM_UP.
  bool is_recorded;
} etf_identity;

// A model that runs name. Either its name is known, or its id is not 0, or both.
typedef struct etf_recorded_model {
  etf_text name;
  uint64_t id;
  bool has_namesake; // Another model has the same name.
} etf_recorded_model;

// A zeroed one is empty. The text of an identity lasts as long as this does.
typedef struct etf_identities {
  etf_dictionary tags, texts, programs, model_keys, model_names;
  ETF_ARRAY(uint32_t) first_with_name; // By `model_names`.
  ETF_ARRAY(etf_recorded_model) models;
  bool mixes_models; // Some recording of the trace has more than one.
  ETF_ARRAY(etf_identity) by_tag, by_program;
} etf_identities;

// Takes stock of what the trace has recorded. False when memory runs out.
bool etf_identities_survey(etf_identities *all, const etf_trace *trace);

// Whether one of its recordings has runs of several models.
bool etf_trace_mixes_models(const etf_trace *trace);

// Null if the block does not say.
const etf_identity *etf_recorded_identity(const etf_identities *all, etf_block_sections sections);

// That of the method whose instructions ran in `tree`; null when memory runs out.
etf_identity *etf_inferred_identity(etf_identities *all, const etf_span_tree *tree, bool *is_new);

void etf_identities_free(etf_identities *all);

#endif
