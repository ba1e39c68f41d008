// A trace's logged tensors, each with its operator and its bytes in the debug buffer.
#ifndef ETF_TENSORS_TENSORS_H
#define ETF_TENSORS_TENSORS_H

#include "base/notes.h"
#include "model/describe.h"
#include "runs/runs.h"
#include "tensors/elements.h"

// The runtime logs all the arguments of a delegate's call. One is `ETF_ARGUMENT` if nothing tells
// which kind it is.
typedef enum etf_tensor_role {
  ETF_RESULT,
  ETF_INNER_VALUE,
  ETF_DELEGATE_INPUT,
  ETF_DELEGATE_OUTPUT,
  ETF_ARGUMENT,
  ETF_METHOD_OUTPUT
} etf_tensor_role;

typedef struct etf_tensor_row {
  int64_t number, block, run, chain, instruction;
  etf_text name, title, shape;
  etf_layer layer;
  const char *dtype;
  bool is_output;
  etf_tensor_role role;
  const char *role_name;
  struct {
    uint32_t handle; // In the ETRecord, or ETF_NONE.
    bool has_range, is_quantized;
  } node; // Of an inner value of XNNPACK's.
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
  double max_error, mse, snr_db, channel_snr_db, cosine;
} etf_tensor_row;

typedef struct etf_tensors {
  ETF_ARRAY(etf_tensor_row) rows;
  etf_notes notes; // What could not be seen.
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
etf_tensor_view etf_view_of_row(const etf_tensor_row *row);
void etf_tensor_measure(etf_tensor_row *row);

typedef struct etf_first_nan {
  bool has_nan, has_inf, has_overflow; // The last: that infinity is no mask's.
  etf_tensor_row nan, inf; // The infinity is the first of the NaN's run, if it came before it.
} etf_first_nan;

etf_status etf_tensors_first_nan(etf_tensors *tensors, etf_first_nan *found, etf_error *error);

typedef struct etf_pairing {
  double tolerance; // NaN for none.
  size_t unpaired;  // On both sides.
  bool is_by_layer, has_poor_output;
  const etf_tensor_row *first_past_tolerance, *culprit; // Or null.
} etf_pairing;

// Pairs the tensors run by run, by their layers or else by operator and shape, and measures each
// pair with `tensors` as the reference. Rows without a partner are removed.
etf_status etf_tensors_compare(etf_tensors *tensors, etf_tensors *other, double tolerance,
                               etf_pairing *pairing, etf_error *error);

#endif
