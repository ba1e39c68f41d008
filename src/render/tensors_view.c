// Logged tensors: their statistics, the first NaN, and two recordings side by side.
#include "render/views.h"

#define TENSOR(...) ETF_COLUMN(etf_tensor_row, __VA_ARGS__)
#define IDENTITY                                                                                   \
  TENSOR(number, "tensor", NULL, ETF_INDEX), TENSOR(run, "run", "run", ETF_INDEX),                 \
      TENSOR(instruction, "instruction", "instr", ETF_INDEX),                                      \
      TENSOR(name, "name", NULL, ETF_TEXT), TENSOR(title, "operator", "operator", ETF_TEXT),       \
      TENSOR(is_output, "output", NULL, ETF_FLAG), TENSOR(dtype, "dtype", "dtype", ETF_WORD),      \
      TENSOR(shape, "shape", "shape", ETF_LITERAL)

static const etf_column statistics[] = {IDENTITY,
                                        TENSOR(min, "min", "min", ETF_NUMBER),
                                        TENSOR(max, "max", "max", ETF_NUMBER),
                                        TENSOR(mean, "mean", "mean", ETF_NUMBER),
                                        TENSOR(nan_count, "nan_count", "NaN", ETF_COUNT),
                                        TENSOR(inf_count, "inf_count", "Inf", ETF_COUNT)};
static const etf_column place[] = {IDENTITY, TENSOR(index, "index", "index", ETF_LITERAL)};
static const etf_column errors[] = {IDENTITY,
                                    TENSOR(other_instruction, "other_instruction", NULL, ETF_INDEX),
                                    TENSOR(other_dtype, "other_dtype", NULL, ETF_WORD),
                                    TENSOR(max_error, "max_error", "max error", ETF_NUMBER),
                                    TENSOR(mse, "mse", "MSE", ETF_NUMBER),
                                    TENSOR(snr_db, "snr_db", "SNR dB", ETF_NUMBER),
                                    TENSOR(cosine, "cosine", "cosine", ETF_NUMBER)};

static void print_place(etf_printer *out, const char *heading, const etf_tensor_row *row) {
  etf_print_heading(out, heading);
  etf_printf(out, row->run == ETF_ABSENT ? "" : "run %lld, ", (long long)row->run);
  etf_printf(out, row->instruction == ETF_ABSENT ? "" : "instruction %lld, ",
             (long long)row->instruction);
  etf_print_text(out, row->title);
  etf_printf(out, ": %s%s", row->dtype, row->shape.data);
  etf_printf(out, row->index.data ? " at %s\n" : "\n", row->index.data);
}

static void print_json_or_null(etf_printer *out, const char *key, etf_columns columns,
                               const etf_tensor_row *row) {
  etf_print(out, key);
  if (row)
    etf_print_json_object(out, columns, row);
  else
    etf_print(out, "null");
}

void etf_print_first_nan(etf_printer *out, const etf_tensors *tensors, const etf_first_nan *first,
                         etf_format format) {
  const etf_tensor_row nowhere = {
      .number = ETF_ABSENT, .run = ETF_ABSENT, .instruction = ETF_ABSENT};
  if (format == ETF_FORMAT_JSON) {
    etf_printf(out, "{\"found\": %s, ", first->has_nan ? "true" : "false");
    etf_print_json_fields(out, ETF_COLUMNS(place), first->has_nan ? &first->nan : &nowhere);
    print_json_or_null(out, ",\n\"first_inf\": ", ETF_COLUMNS(place),
                       first->has_inf ? &first->inf : NULL);
    etf_print(out, "}\n");
  } else if (format == ETF_FORMAT_CSV) {
    etf_print_csv(out,
                  (etf_table){ETF_COLUMNS(place), &first->nan, sizeof first->nan, first->has_nan});
  } else {
    if (first->has_nan)
      print_place(out, "first NaN", &first->nan);
    else
      etf_printf(out, "no NaN in %s tensors\n", ETF_GROUPED(tensors->rows.count));
    if (first->has_inf)
      print_place(out, first->has_nan ? "earlier Inf" : "first Inf", &first->inf);
  }
}

void etf_print_tensors(etf_printer *out, const etf_tensors *tensors, etf_format format) {
  etf_print_rows(out, ETF_TABLE(statistics, tensors->rows), format);
}

static void print_verdict(etf_printer *out, const etf_pairing *pairing) {
  etf_print(out, "\n");
  if (pairing->unpaired)
    etf_printf(out, "tensors without a partner: %s\n", ETF_GROUPED(pairing->unpaired));
  if (!pairing->first_past_tolerance) {
    etf_printf(out, "no error is over %g\n", pairing->tolerance);
    return;
  }
  etf_printf(out, "the first with an error over %g:\n", pairing->tolerance);
  print_place(out, "", pairing->first_past_tolerance);
}

void etf_print_tensor_pairs(etf_printer *out, const etf_tensors *tensors,
                            const etf_pairing *pairing, etf_format format) {
  if (format != ETF_FORMAT_JSON) {
    etf_print_rows(out, ETF_TABLE(errors, tensors->rows), format);
    if (format == ETF_FORMAT_TABLE)
      print_verdict(out, pairing);
    return;
  }
  etf_printf(out, "{\"tolerance\": %.15g, \"unpaired\": %zu,\n", pairing->tolerance,
             pairing->unpaired);
  print_json_or_null(out, "\"first_past_tolerance\": ", ETF_COLUMNS(errors),
                     pairing->first_past_tolerance);
  etf_print(out, ",\n\"rows\": ");
  etf_print_json_array(out, ETF_TABLE(errors, tensors->rows));
  etf_print(out, "}\n");
}
