// Each layer against its float version, and which of them spoils the outputs.
#ifndef ETF_ACCURACY_ACCURACY_H
#define ETF_ACCURACY_ACCURACY_H

#include "accuracy/messages.h"
#include "base/notes.h"
#include "model/etrecord.h"
#include "report/report.h"
#include "tensors/deviation.h"

// Ratios are in dB, as in etf_snr.
typedef struct etf_accuracy_row {
  int64_t number;
  etf_text title;
  etf_layer layer;
  double snr_db, channel_snr_db, clipped_percent, impact_db, backend_snr_db, module_us,
      module_percent;
  const char *cause;   // Null unless the layer is to blame for some damage.
  etf_text keep_float; // A JSON list of the layers whose quantization makes its error.

  etf_text keep_alone, keep_with_users, state;
  bool shares_scale, is_not_finite, overflows;
  double impact_channel_db;
  double rounding_db[3]; // Of its output, its inputs and its weights.
} etf_accuracy_row;

typedef struct etf_accuracy_output {
  int64_t output, worst_channel, nan_count, inf_count;
  double snr_db, channel_snr_db, worst_channel_snr_db, top_agreement_percent;
} etf_accuracy_output;

typedef struct etf_accuracy_summary {
  int64_t inputs;
  double output_snr_db;
  bool is_damaged, is_exact, has_made_up_inputs;
  etf_layer culprit;
  etf_text culprit_title, keep_float;
  const char *cause, *evidence, *advice;
} etf_accuracy_summary;

typedef struct etf_pair_sums {
  int32_t kind, row;
  etf_deviation deviation;
} etf_pair_sums;

// A zeroed one is empty.
typedef struct etf_accuracy {
  etf_accuracy_summary summary;
  ETF_ARRAY(etf_accuracy_row) rows; // Once it is judged, the largest impact first.
  ETF_ARRAY(etf_accuracy_output) outputs;
  etf_notes notes;
  etf_dictionary texts, pair_keys;
  ETF_ARRAY(etf_pair_sums) pairs;
} etf_accuracy;

extern const etf_columns etf_accuracy_columns, etf_accuracy_output_columns,
    etf_accuracy_summary_columns;
extern const etf_shown etf_accuracy_shown[];

// All are false when memory runs out, or an answer is not what the messages allow.
bool etf_accuracy_add_row(etf_accuracy *accuracy, etf_text fields);
bool etf_accuracy_add_pair(etf_accuracy *accuracy, const etf_answer_head *head,
                           const etf_tensor_view pair[2]);
// Turns the sums into the rows' and the outputs' figures.
bool etf_accuracy_measure(etf_accuracy *accuracy);

// From a report by module.
void etf_accuracy_add_times(etf_accuracy *accuracy, const etf_report *report);
void etf_accuracy_judge(etf_accuracy *accuracy);
void etf_accuracy_free(etf_accuracy *accuracy);

#endif
