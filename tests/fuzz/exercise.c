// Beyond not crashing: whatever is accepted must convert to a dump that is accepted too.
#include "exercise.h"

#include "events/event_rows.h"
#include "events/rewrite.h"
#include "model/xnn_patch.h"
#include "read/file_kinds.h"
#include "render/views.h"

#include <errno.h>
#include <stdlib.h>

int exercise_only_step, exercise_step_count;

static bool takes_step(void) {
  return ++exercise_step_count == exercise_only_step || !exercise_only_step;
}

// Lack of memory is kept in the printer, and any other error's message is printed.
static bool went_well(etf_printer *out, etf_status status, const etf_error *error) {
  if (status == ETF_ERROR_MEMORY)
    out->error = ENOMEM;
  else if (status != ETF_OK)
    etf_print(out, error->message);
  return status == ETF_OK;
}

static void exercise_reports(etf_printer *out, const etf_trace *trace,
                             const etf_selection *selection) {
  static const etf_grouping groupings[] = {ETF_BY_OPERATOR, ETF_BY_INSTRUCTION, ETF_BY_RUN,
                                           ETF_BY_MODULE, ETF_BY_SOURCE};
  for (size_t i = 0; i < sizeof groupings / sizeof *groupings; i++) {
    if (etf_is_by_layer(groupings[i]) && !etf_have_etrecords(selection->models))
      break;
    if (!takes_step())
      continue;
    etf_error error;
    etf_explained report;
    const etf_report_options options = {.selection = *selection,
                                        .by = groupings[i],
                                        .top = i * 3,
                                        .folds = groupings[i] == ETF_BY_MODULE,
                                        .shows_work =
                                            i % 2 && etf_have_programs(selection->models)};
    out->columns = 40 * i;
    out->wordiness = (etf_wordiness)(i % 3);
    if (went_well(out, etf_explain(&report, trace, options, &error), &error)) {
      etf_print_report(out, &report, etf_text_of("title"), 3, ETF_FORMAT_TABLE);
      etf_print_report(out, &report, etf_text_of("title"), 0, i ? ETF_FORMAT_CSV : ETF_FORMAT_JSON);
    }
    etf_explained_free(&report);
  }
}

static void exercise_diff(etf_printer *out, const etf_trace *const traces[2]) {
  const etf_report_options options = {.samples = ETF_SAMPLES_BY_RECORDING};
  etf_error error;
  etf_report reports[2] = {0};
  etf_diff diff = {0};
  if (went_well(out, etf_report_build(&reports[0], traces[0], &options, &error), &error) &&
      went_well(out, etf_report_build(&reports[1], traces[1], &options, &error), &error) &&
      went_well(out,
                etf_diff_build(&diff, &reports[0], &reports[1],
                               (etf_evidence){ETF_OF_RECORDINGS, 0.05}, &error),
                &error)) {
    etf_print_diff(out, &diff, 3, ETF_FORMAT_MARKDOWN);
    out->markdown = false;
    etf_print_diff(out, &diff, 3, ETF_FORMAT_TABLE);
  }
  etf_diff_free(&diff);
  etf_report_free(&reports[0]);
  etf_report_free(&reports[1]);
}

// Each file serves as its own debug buffer.
static void exercise_tensors(etf_printer *out, const etf_trace *const traces[2],
                             const etf_text files[2], const etf_selection *selection) {
  etf_error error;
  etf_tensors sides[2] = {0};
  bool listed = true;
  for (size_t i = 0; listed && i < 2; i++) {
    const etf_input buffer = {(uint8_t *)files[i].data, files[i].size_bytes, false};
    listed =
        went_well(out, etf_tensors_list(&sides[i], traces[i], selection, &buffer, &error), &error);
  }
  if (listed) {
    etf_first_nan first;
    if (went_well(out, etf_tensors_first_nan(&sides[0], &first, &error), &error))
      etf_print_first_nan(out, &sides[0], &first, ETF_FORMAT_TABLE);
    etf_tensor_measure(sides[0].rows.items);
    etf_print_npy(out, sides[0].rows.items);
    etf_pairing pairing;
    if (went_well(out, etf_tensors_compare(&sides[0], &sides[1], 0.001, &pairing, &error), &error))
      etf_print_tensor_pairs(out, &sides[0], &pairing, ETF_FORMAT_TABLE);
  }
  etf_tensors_free(&sides[0]);
  etf_tensors_free(&sides[1]);
}

static void exercise_rewrite(etf_printer *out, const etf_trace *trace) {
  etf_error error;
  etf_printer dump = {0};
  const etf_stream stream = etf_printer_stream(&dump);
  if (went_well(out,
                etf_rewrite_trace(trace, &(etf_rewrite){.for_inspector = true}, &stream, &error),
                &error) &&
      !dump.error) {
    etf_trace *again;
    if (!went_well(out, etf_trace_open_memory(dump.bytes.items, dump.bytes.count, &again, &error),
                   &error) &&
        !out->error)
      abort();
    etf_trace_close(again);
    etf_print_hex(out, etf_printed(&dump));
  }
  etf_print_release(&dump, out);
}

static void exercise_events(etf_printer *out, const etf_trace *trace) {
  etf_error error;
  etf_event_rows rows;
  etf_event_row row;
  uint64_t count = 0;
  etf_event_rows_begin(&rows, trace, &(etf_selection){0}, &error);
  for (; etf_event_rows_next(&rows, &row); count++)
    etf_print_csv_row(out, etf_event_columns, &row);
  went_well(out, etf_event_rows_end(&rows), &error);
  if (!out->error && count != etf_trace_describe(trace)->event_count)
    abort();
}

static void exercise_kernels(etf_printer *out, const etf_trace *trace,
                             const etf_selection *selection) {
  etf_error error;
  etf_kernels kernels;
  if (went_well(out, etf_kernels_list(&kernels, trace, selection, &error), &error)) {
    etf_print_kernels(out, &kernels, ETF_FORMAT_TABLE);
    etf_print_kernels_yaml(out, &kernels, "model.pte");
  }
  etf_kernels_free(&kernels);
}

static void exercise_memory(etf_printer *out, const etf_trace *trace,
                            const etf_selection *selection) {
  etf_error error;
  etf_memory memory;
  if (went_well(out, etf_memory_build(&memory, trace, selection, 0, &error), &error)) {
    etf_print_memory(out, &memory, etf_text_of("title"), ETF_LIST_DEFAULT, 3, ETF_FORMAT_TABLE);
    etf_print_memory(out, &memory, etf_text_of("title"), ETF_LIST_DEFAULT, 0, ETF_FORMAT_JSON);
  }
  etf_memory_free(&memory);
}

static void exercise_patch(etf_printer *out, etf_text blob) {
  etf_xnn_patch patch;
  if (!etf_xnn_patch_blob(&patch, blob))
    out->error = ENOMEM;
  bool *layouts = calloc(patch.graph.values.count + 1, sizeof *layouts);
  if (patch.blob.count && layouts)
    etf_xnn_follow_layouts(&patch.graph, layouts);
  etf_printf(out, "%zu", patch.blob.count);
  free(layouts);
  etf_xnn_patch_free(&patch);
}

bool exercise_blob(const uint8_t *data, size_t size_bytes) {
  etf_printer out = {0};
  exercise_patch(&out, (etf_text){(const char *)data, size_bytes});
  const bool is_patched = !etf_text_is(etf_printed(&out), "0");
  free(out.bytes.items);
  return is_patched;
}

// What the runner reads of a model.
static void exercise_inputs(etf_printer *out, const etf_program *program) {
  etf_bundled_tensor tensor;
  if (program->bundle.data && etf_bundle_input(program->bundle, "forward", 0, 0, &tensor))
    etf_print_hex(out, tensor.data);
  if (program->instructions.count)
    exercise_patch(out, program->instructions.items->blob);
  if (program->instructions.count)
    etf_printf(
        out, "%d",
        etf_xnn_needs_other_weights(program->instructions.items->blob, &(etf_dictionary){0}));
}

static void exercise_commands(etf_printer *out, const etf_trace *const traces[2],
                              const etf_text files[2], const etf_selection *selection) {
  etf_error error;
  etf_check check = {0};
  exercise_reports(out, traces[0], selection);
  if (takes_step())
    exercise_diff(out, traces);
  const etf_page page = {{{traces[0], {0}, "before"}, {traces[1], {0}, "after"}}};
  if (takes_step())
    went_well(out, etf_print_page(out, &page, &error), &error);
  if (takes_step())
    exercise_tensors(out, traces, files, selection);
  if (takes_step())
    exercise_rewrite(out, traces[0]);
  if (takes_step())
    exercise_events(out, traces[0]);
  if (takes_step())
    went_well(out, etf_print_timeline(out, traces[0], selection, &error), &error);
  if (takes_step() && went_well(out, etf_check_trace(&check, traces[0], selection, &error), &error))
    etf_print_check(out, &check, etf_text_of("title"), ETF_FORMAT_TABLE);
  etf_notes_free(&check.notes);
  if (takes_step() && etf_have_programs(selection->models)) {
    exercise_kernels(out, traces[0], selection);
    exercise_memory(out, traces[0], selection);
    exercise_inputs(out, selection->models.items->program);
  }
}

#define LAST_ROW "end\0\0\0\0\0\0\0"

bool exercise_files(etf_printer *out, etf_text dump, etf_text other) {
  etf_error error;
  exercise_step_count = 0;
  etf_trace *traces[2] = {NULL, NULL};
  etf_program program = {0};
  etf_model model = {.name = etf_text_of("model.pte")};
  bool accepted =
      went_well(out, etf_trace_open_memory(dump.data, dump.size_bytes, &traces[0], &error), &error);
  etf_etrecord etrecord = {0};
  const char *table_end = etf_text_starts_with(other, "method")
                              ? memmem(other.data, other.size_bytes, LAST_ROW, sizeof LAST_ROW)
                              : NULL;
  if (accepted && table_end) {
    model.etrecord = &etrecord;
    accepted = went_well(out, etf_etrecord_parse(&etrecord, other, &error), &error);
    other = etf_text_from(other, (size_t)(table_end - other.data) + sizeof LAST_ROW);
  }
  if (accepted && etf_kind_of_file(other) == ETF_FILE_MODEL) {
    model.program = &program;
    accepted = went_well(
        out, etf_program_parse(&program, (const uint8_t *)other.data, other.size_bytes, &error),
        &error);
  } else if (accepted && other.data) {
    accepted = went_well(
        out, etf_trace_open_memory(other.data, other.size_bytes, &traces[1], &error), &error);
  }
  const etf_selection selection = {.models = {&model, model.program || model.etrecord}};
  if (accepted)
    exercise_commands(out, (const etf_trace *[]){traces[0], traces[1] ? traces[1] : traces[0]},
                      (etf_text[]){dump, traces[1] ? other : dump}, &selection);
  etf_etrecord_close(&etrecord);
  etf_program_close(&program);
  etf_trace_close(traces[0]);
  etf_trace_close(traces[1]);
  return accepted;
}

static bool exercise_unseen(etf_text dump, etf_text other) {
  etf_printer out = {0};
  const bool accepted = exercise_files(&out, dump, other);
  free(out.bytes.items);
  return accepted;
}

bool exercise_trace(const uint8_t *data, size_t size_bytes) {
  return exercise_unseen((etf_text){(const char *)data, size_bytes}, (etf_text){0});
}

bool exercise_pair(const uint8_t *data, size_t size_bytes) {
  if (size_bytes < 4 || etf_load32(data) > size_bytes - 4)
    return false;
  const etf_text both = {(const char *)data, size_bytes},
                 dump = {both.data, 4 + (size_t)etf_load32(data)};
  return exercise_unseen(dump, etf_text_from(both, dump.size_bytes));
}

bool exercise_model(const uint8_t *data, size_t size_bytes) {
  etf_error error;
  etf_program program = {0};
  etf_describer describer = {0};
  etf_printer out = {0};
  const bool accepted = etf_program_parse(&program, data, size_bytes, &error) == ETF_OK;
  if (accepted) {
    const etf_selection selection = {.models = {&(etf_model){&program}, 1}};
    exercise_kernels(&out, NULL, &selection);
    exercise_memory(&out, NULL, &selection);
  }
  for (size_t i = 0; accepted && i < program.instructions.count; i++)
    etf_describe_shapes(&describer, &program, &program.instructions.items[i]);
  free(out.bytes.items);
  etf_describer_free(&describer);
  etf_program_close(&program);
  return accepted;
}
