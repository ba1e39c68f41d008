// The columns of logged tensors.
#include "tensors/tensors.h"

#include "runs/places.h"

static void compose_title(etf_printer *out, const void *data) {
  const etf_tensor_row *row = data;
  etf_print(out, row->role == ETF_DELEGATE_INPUT ? "input of " : "");
  etf_print_bytes(out, row->title.data, row->title.size_bytes);
}

#define TENSOR(...) ETF_COLUMN(etf_tensor_row, __VA_ARGS__)
#define IDENTITY                                                                                   \
  TENSOR(number, "tensor", NULL, ETF_INDEX), TENSOR(run, "run", "run", ETF_INDEX),                 \
      TENSOR(instruction, "instruction", "instr", ETF_INDEX),                                      \
      TENSOR(name, "name", NULL, ETF_TEXT),                                                        \
      TENSOR(title, "operator", "operator", ETF_TEXT, .compose = compose_title),                   \
      TENSOR(role_name, "role", NULL, ETF_WORD), TENSOR(is_output, "output", NULL, ETF_FLAG),      \
      TENSOR(dtype, "dtype", "dtype", ETF_WORD), TENSOR(shape, "shape", "shape", ETF_LITERAL)

static const etf_column statistics[] = {IDENTITY,
                                        TENSOR(min, "min", "min", ETF_NUMBER),
                                        TENSOR(max, "max", "max", ETF_NUMBER),
                                        TENSOR(mean, "mean", "mean", ETF_NUMBER),
                                        TENSOR(nan_count, "nan_count", "NaN", ETF_COUNT),
                                        TENSOR(inf_count, "inf_count", "Inf", ETF_COUNT),
                                        ETF_LAYER_COLUMNS(etf_tensor_row)};
static const etf_column place[] = {IDENTITY, TENSOR(index, "index", "index", ETF_LITERAL),
                                   ETF_LAYER_COLUMNS(etf_tensor_row)};
static const etf_column errors[] = {
    IDENTITY,
    TENSOR(other_instruction, "other_instruction", NULL, ETF_INDEX),
    TENSOR(other_dtype, "other_dtype", NULL, ETF_WORD),
    TENSOR(max_error, "max_error", "max error", ETF_NUMBER),
    TENSOR(mse, "mse", "MSE", ETF_NUMBER),
    TENSOR(snr_db, "snr_db", "SNR", ETF_DECIBELS),
    TENSOR(channel_snr_db, "channel_snr_db", "by channel", ETF_DECIBELS),
    TENSOR(cosine, "cosine", "cosine", ETF_NUMBER),
    ETF_LAYER_COLUMNS(etf_tensor_row)};

const etf_columns etf_tensor_statistic_columns = ETF_COLUMNS(statistics);
const etf_columns etf_tensor_place_columns = ETF_COLUMNS(place);
const etf_columns etf_tensor_error_columns = ETF_COLUMNS(errors);
