// Logged tensors: their statistics, the first NaN, and two recordings side by side.
#include "render/views.h"

static void print_place(etf_printer *out, const char *heading, const etf_tensor_row *row) {
  etf_print_heading(out, heading);
  if (row->run != ETF_ABSENT)
    etf_printf(out, "run %lld, ", (long long)row->run);
  if (row->instruction != ETF_ABSENT)
    etf_printf(out, "instruction %lld, ", (long long)row->instruction);
  etf_print(out, row->role == ETF_DELEGATE_INPUT ? "an input of " : "");
  etf_print(out, row->role == ETF_ARGUMENT ? "an input or output of " : "");
  etf_print_text(out, row->title);
  etf_printf(out, ": %s%s", row->dtype, row->shape.data);
  etf_printf(out, row->index.data ? " at %s\n" : "\n", row->index.data);
  if (!row->layer.module.size_bytes && !row->layer.source.data)
    return;
  etf_print_heading(out, "");
  etf_print(out, "in ");
  etf_print_text(out, row->layer.module.size_bytes ? row->layer.module : etf_text_of("the model"));
  etf_print(out, row->layer.source.data ? ", at " : "");
  etf_print_text(out, row->layer.source);
  etf_print(out, "\n");
}

static void print_first_nan_for_people(etf_printer *out, const etf_tensors *tensors,
                                       const etf_first_nan *first) {
  if (first->has_overflow)
    print_place(out, "overflow", &first->inf);
  if (first->has_nan)
    print_place(out, "first NaN", &first->nan);
  else if (!first->has_overflow)
    etf_printf(out, "no NaN and no overflow in %s\n", ETF_COUNTED(tensors->rows.count, "tensor"));
  if (first->has_inf && !first->has_overflow)
    print_place(out, "a mask's Inf", &first->inf);
  etf_print_notes(out, &tensors->notes, ETF_ABSENT, &(size_t){0});
}

void etf_print_first_nan(etf_printer *out, const etf_tensors *tensors, const etf_first_nan *first,
                         etf_format format) {
  const etf_tensor_row nowhere = {
      .number = ETF_ABSENT, .run = ETF_ABSENT, .instruction = ETF_ABSENT};
  const bool is_found = first->has_nan || first->has_overflow;
  const etf_tensor_row *found = first->has_nan ? &first->nan : &first->inf;
  if (format == ETF_FORMAT_JSON) {
    etf_json_open(out, NULL, '{');
    etf_json_flag(out, "found", is_found);
    etf_json_flag(out, "overflow", first->has_overflow);
    etf_json_cells(out, etf_tensor_place_columns, is_found ? found : &nowhere);
    etf_json_row(out, "first_inf", etf_tensor_place_columns, first->has_inf ? &first->inf : NULL);
    etf_print_notes_json(out, &tensors->notes);
    etf_json_close(out, '}');
  } else if (format == ETF_FORMAT_CSV) {
    etf_print_csv(out, (etf_table){etf_tensor_place_columns, found, sizeof *found, is_found});
  } else {
    print_first_nan_for_people(out, tensors, first);
  }
}

void etf_print_tensors(etf_printer *out, const etf_tensors *tensors, etf_format format) {
  const etf_table rows = ETF_TABLE(etf_tensor_statistic_columns, tensors->rows);
  if (format == ETF_FORMAT_JSON) {
    etf_json_open(out, NULL, '{');
    etf_json_table(out, "rows", rows);
    etf_print_notes_json(out, &tensors->notes);
    etf_json_close(out, '}');
    return;
  }
  etf_print_rows(out, rows, format);
  if (format == ETF_FORMAT_TABLE)
    etf_print_notes(out, &tensors->notes, ETF_ABSENT, &(size_t){0});
}

static void print_verdict(etf_printer *out, const etf_pairing *pairing) {
  etf_print(out, "\n");
  if (pairing->unpaired)
    etf_printf(out, "tensors without a partner: %s\n", ETF_GROUPED(pairing->unpaired));
  if (pairing->culprit)
    print_place(out, "error jumps in", pairing->culprit);
  else
    etf_print(out, pairing->has_poor_output
                       ? "the outputs differ much, but the error grows step by step\n"
                       : "no layer is to blame\n");
  if (pairing->first_past_tolerance) {
    etf_printf(out, "the first with an error over %g:\n", pairing->tolerance);
    print_place(out, "", pairing->first_past_tolerance);
  } else if (!isnan(pairing->tolerance)) {
    etf_printf(out, "no error is over %g\n", pairing->tolerance);
  }
}

void etf_print_tensor_pairs(etf_printer *out, const etf_tensors *tensors,
                            const etf_pairing *pairing, etf_format format) {
  if (format != ETF_FORMAT_JSON) {
    etf_print_rows(out, ETF_TABLE(etf_tensor_error_columns, tensors->rows), format);
    if (format == ETF_FORMAT_TABLE) {
      print_verdict(out, pairing);
      etf_print_notes(out, &tensors->notes, ETF_ABSENT, &(size_t){0});
    }
    return;
  }
  etf_json_open(out, NULL, '{');
  etf_json_number(out, "tolerance", pairing->tolerance);
  etf_json_count(out, "unpaired", (int64_t)pairing->unpaired);
  etf_json_word(out, "paired_by", pairing->is_by_layer ? "layer" : "operator");
  etf_json_row(out, "culprit", etf_tensor_error_columns, pairing->culprit);
  etf_json_row(out, "first_past_tolerance", etf_tensor_error_columns,
               pairing->first_past_tolerance);
  etf_json_table(out, "rows", ETF_TABLE(etf_tensor_error_columns, tensors->rows));
  etf_print_notes_json(out, &tensors->notes);
  etf_json_close(out, '}');
}
