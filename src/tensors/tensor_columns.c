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
  TENSOR(number, "tensor", NULL, ETF_INDEX, .meaning = "Its number among the logged tensors."),    \
      TENSOR(run, "run", "run", ETF_INDEX),                                                        \
      TENSOR(instruction, "instruction", "instr", ETF_INDEX),                                      \
      TENSOR(name, "name", NULL, ETF_TEXT),                                                        \
      TENSOR(title, "operator", "operator", ETF_TEXT, .compose = compose_title),                   \
      TENSOR(role_name, "role", NULL, ETF_WORD,                                                    \
             .meaning =                                                                            \
                 "`result`, `inner`, `delegate_input`, `delegate_output` or `output`. It is "      \
                 "`delegate_argument` if it is not known whether a delegate reads or writes it."), \
      TENSOR(is_output, "output", NULL, ETF_FLAG,                                                  \
             .meaning = "Whether it is an output of the model."),                                  \
      TENSOR(dtype, "dtype", "dtype", ETF_WORD, .meaning = "Its dtype."),                          \
      TENSOR(shape, "shape", "shape", ETF_LITERAL, .meaning = "Its shape.")

static const etf_column statistics[] = {
    IDENTITY,
    TENSOR(min, "min", "min", ETF_NUMBER, .meaning = "The smallest finite element."),
    TENSOR(max, "max", "max", ETF_NUMBER, .meaning = "The largest finite element."),
    TENSOR(mean, "mean", "mean", ETF_NUMBER, .meaning = "The mean of the finite elements."),
    TENSOR(nan_count, "nan_count", "NaN", ETF_COUNT, .meaning = "Its NaN elements."),
    TENSOR(inf_count, "inf_count", "Inf", ETF_COUNT, .meaning = "Its Inf elements."),
    ETF_LAYER_COLUMNS(etf_tensor_row)};
static const etf_column place[] = {
    IDENTITY,
    TENSOR(index, "index", "index", ETF_LITERAL, .meaning = "The logical index of the element."),
    ETF_LAYER_COLUMNS(etf_tensor_row)};
static const etf_column errors[] = {
    IDENTITY,
    TENSOR(other_instruction, "other_instruction", NULL, ETF_INDEX,
           .meaning = "The instruction of its partner in the other dump."),
    TENSOR(other_dtype, "other_dtype", NULL, ETF_WORD, .meaning = "The partner's dtype."),
    TENSOR(max_error, "max_error", "max error", ETF_NUMBER,
           .meaning = "The largest difference. It is null if it is infinite."),
    TENSOR(mse, "mse", "MSE", ETF_NUMBER, .meaning = "The mean squared error."),
    TENSOR(snr_db, "snr_db", "SNR", ETF_DECIBELS,
           .meaning = "The signal-to-noise ratio, with the first dump as the reference. It is null "
                      "if it is infinite."),
    TENSOR(channel_snr_db, "channel_snr_db", "by channel", ETF_DECIBELS,
           .meaning = "The median of that over the channels."),
    TENSOR(cosine, "cosine", "cosine", ETF_NUMBER, .meaning = "The cosine similarity."),
    ETF_LAYER_COLUMNS(etf_tensor_row)};

const etf_columns etf_tensor_statistic_columns = ETF_COLUMNS(statistics);
const etf_columns etf_tensor_place_columns = ETF_COLUMNS(place);
const etf_columns etf_tensor_error_columns = ETF_COLUMNS(errors);
