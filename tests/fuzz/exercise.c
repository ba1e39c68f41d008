// Beyond not crashing: whatever is accepted must convert to a dump that is accepted too.
#include "exercise.h"

#include "analyze/event_rows.h"
#include "analyze/kernels.h"
#include "render/npy.h"
#include "render/page.h"
#include "render/rewrite.h"
#include "render/timeline.h"
#include "render/views.h"

#include <stdlib.h>

static etf_status to_printer(void *out, const void *data, size_t size_bytes) {
  etf_print_bytes(out, data, size_bytes);
  return ETF_OK;
}

static void exercise_reports(const etf_trace *trace, etf_printer *out) {
  etf_error error;
  etf_report reports[3];
  bool built = true;
  for (size_t i = 0; i < 3; i++) {
    const etf_report_options options = {.by = i == 2 ? ETF_BY_INSTRUCTION : ETF_BY_OPERATOR,
                                        .samples_per_run = i < 2};
    built &= etf_report_build(&reports[i], trace, &options, &error) == ETF_OK;
    if (built)
      etf_print_report(out, &reports[i], etf_text_of("title"), (etf_format)i);
  }
  etf_diff diff = {0};
  if (built && etf_diff_build(&diff, &reports[0], &reports[1], &error) == ETF_OK)
    etf_print_page(out, &(etf_page){.reports = {&reports[0]}, .diff = &diff}, &error);
  etf_diff_free(&diff);
  for (size_t i = 0; i < 3; i++)
    etf_report_free(&reports[i]);
}

static void exercise_tensors(const etf_trace *trace, const uint8_t *data, size_t size_bytes,
                             etf_printer *out) {
  etf_error error;
  etf_tensors tensors;
  const etf_input buffer = {(uint8_t *)data, size_bytes, false};
  if (etf_tensors_list(&tensors, trace, &(etf_selection){0}, &buffer, &error) == ETF_OK) {
    etf_tensors_first_nan(&tensors);
    etf_tensor_measure(tensors.rows.items);
    etf_print_npy(out, tensors.rows.items);
  }
  etf_tensors_free(&tensors);
}

static void exercise_rewrite(const etf_trace *trace) {
  etf_error error;
  etf_printer dump = {0};
  etf_trace *again = NULL;
  if (etf_rewrite_trace(trace, &(etf_rewrite){.for_inspector = true},
                        &(etf_stream){to_printer, &dump}, &error) == ETF_OK &&
      etf_trace_open_memory(dump.bytes.items, dump.bytes.count, &again, &error) != ETF_OK)
    abort();
  etf_trace_close(again);
  free(dump.bytes.items);
}

bool exercise_trace(const uint8_t *data, size_t size_bytes) {
  etf_error error;
  etf_trace *trace;
  if (etf_trace_open_memory(data, size_bytes, &trace, &error) != ETF_OK)
    return false;
  etf_printer out = {0};
  exercise_reports(trace, &out);
  exercise_tensors(trace, data, size_bytes, &out);
  exercise_rewrite(trace);
  etf_print_timeline(&out, trace, &(etf_selection){0}, &error);
  etf_event_rows rows;
  etf_event_row row;
  uint64_t count = 0;
  for (etf_event_rows_begin(&rows, trace, &(etf_selection){0}, &error);
       etf_event_rows_next(&rows, &row);)
    count++;
  if (etf_event_rows_end(&rows) != ETF_OK || count != etf_trace_describe(trace)->event_count)
    abort();
  free(out.bytes.items);
  etf_trace_close(trace);
  return true;
}

bool exercise_model(const uint8_t *data, size_t size_bytes) {
  etf_error error;
  etf_program program = {0};
  etf_kernels kernels = {0};
  bool accepted =
      etf_program_parse(&program, data, size_bytes, &error) == ETF_OK &&
      etf_kernels_list(&kernels, NULL, &(etf_selection){.program = &program}, &error) == ETF_OK;
  for (size_t i = 0; accepted && i < program.instructions.count; i++)
    etf_describe_shapes(&kernels.describer, &program, &program.instructions.items[i]);
  etf_kernels_free(&kernels);
  etf_program_close(&program);
  return accepted;
}
