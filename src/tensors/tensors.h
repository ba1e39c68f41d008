// A trace's logged tensors, each with its operator and its bytes in the debug buffer.
#ifndef ETF_TENSORS_TENSORS_H
#define ETF_TENSORS_TENSORS_H

#include "model/describe.h"
#include "runs/runs.h"

typedef struct etf_tensor_row {
  int64_t number, block, run, chain, instruction;
  etf_text name, title, shape;
  etf_layer layer;
  const char *dtype;
  bool is_output;
  etf_stored_value value;
  size_t index_in_value, extent_bytes;
  const uint8_t *data;

  // From etf_tensor_measure. The first three are over the finite elements.
  double min, max, mean;
  int64_t nan_count, inf_count;
  // From etf_tensors_first_nan.
  etf_text index;
  // From etf_tensors_compare.
  int64_t other_instruction;
  const char *other_dtype;
  double max_error, mse, snr_db, cosine;
} etf_tensor_row;

typedef struct etf_tensors {
  ETF_ARRAY(etf_tensor_row) rows;
  size_t unreadable_count; // Of a later schema's dtype; they have no row.
  etf_describer describer;
} etf_tensors;

extern const etf_columns etf_tensor_statistic_columns, etf_tensor_place_columns,
    etf_tensor_error_columns;

// A tensor that the buffer does not hold whole is an error. Free the list whatever this returns.
etf_status etf_tensors_list(etf_tensors *tensors, const etf_trace *trace,
                            const etf_selection *selection, const etf_input *buffer,
                            etf_error *error);
void etf_tensors_free(etf_tensors *tensors);

void etf_tensor_shape(const etf_tensor_row *row, etf_stored_tensor *tensor);
void etf_tensor_measure(etf_tensor_row *row);

typedef struct etf_first_nan {
  bool has_nan, has_inf;
  etf_tensor_row nan, inf; // The infinity is the first of the NaN's run, if it came before it.
} etf_first_nan;

etf_status etf_tensors_first_nan(etf_tensors *tensors, etf_first_nan *found, etf_error *error);

typedef struct etf_pairing {
  double tolerance;
  size_t unpaired;                            // On both sides.
  const etf_tensor_row *first_past_tolerance; // Or null.
} etf_pairing;

// Pairs the tensors by operator and shape, run by run, and measures each pair with `tensors` as the
// reference. Rows without a partner are removed.
etf_pairing etf_tensors_compare(etf_tensors *tensors, const etf_tensors *other, double tolerance);

#endif
