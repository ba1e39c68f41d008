// etfast tensors
#include "cli/commands.h"

#include "cli/comparison.h"
#include "read/finders.h"
#include "render/views.h"

#include <errno.h>
#include <limits.h>

typedef struct tensors_flags {
  etf_source_flags source; // First, so that its options need no offset.
  const char *buffer, *other, *other_buffer, *save_folder;
  bool finds_first_nan;
  double tolerance;
} tensors_flags;

typedef struct recording {
  etf_source source;
  etf_input buffer;
  etf_tensors tensors;
} recording;

static void open_recording(recording *opened, const etf_source_flags *flags, const char *dump_path,
                           const char *buffer_path, const char *buffer_flag) {
  if (!buffer_path)
    etf_die("a dump holds only its tensors' offsets; name the file with their bytes: %s FILE",
            buffer_flag);
  etf_error error;
  etf_source_open(&opened->source, flags, &dump_path, 1);
  etf_source_warn(&opened->source);
  if (etf_debug_buffer_open(&opened->buffer, buffer_path, &error) != ETF_OK)
    etf_die("%s: %s", buffer_path, error.message);
  if (etf_tensors_list(&opened->tensors, opened->source.trace, &opened->source.selection,
                       &opened->buffer, &error) != ETF_OK)
    etf_die("%s with %s: %s", dump_path, buffer_path, error.message);
}

static void close_recording(recording *opened) {
  etf_tensors_free(&opened->tensors);
  etf_input_close(&opened->buffer);
  etf_source_close(&opened->source);
}

// A model that is given once is that of the first dump.
static etf_source_flags flags_of_side(const tensors_flags *flags, size_t side) {
  if (!flags->other)
    return flags->source;
  etf_source_flags own = etf_flags_of_side(&flags->source, side);
  own.models.count = side && flags->source.models.count < 2 ? 0 : own.models.count;
  own.etrecords.count = side && flags->source.etrecords.count < 2 ? 0 : own.etrecords.count;
  return own;
}

static int compare(const tensors_flags *flags, etf_tensors *tensors) {
  const etf_source_flags own = flags_of_side(flags, 1);
  recording other;
  etf_pairing pairing;
  etf_error error;
  open_recording(&other, &own, flags->other, flags->other_buffer, "--other-buffer");
  etf_require(etf_tensors_compare(tensors, &other.tensors, flags->tolerance, &pairing, &error),
              &error);
  if (!tensors->rows.count)
    etf_die("the two dumps have no tensor with the same layer or operator, and shape");
  for (const etf_note *note = other.tensors.notes.all.items;
       note != ETF_END_OF(other.tensors.notes.all); note++)
    ETF_NOTE(&tensors->notes, true, note->id, "The other: %s", note->text);
  etf_print_tensor_pairs(etf_output_open(flags->source.output), tensors, &pairing,
                         (etf_format)flags->source.format);
  close_recording(&other);
  const bool differs = isnan(flags->tolerance) ? pairing.culprit || pairing.has_poor_output
                                               : pairing.first_past_tolerance != NULL;
  return differs ? ETF_EXIT_FINDING : ETF_EXIT_OK;
}

// No name from the dump becomes part of a path.
static void save(const etf_tensors *tensors, const char *folder) {
  if (!etf_folder_create(folder) && errno != EEXIST)
    etf_die("cannot create %s: %s", folder, strerror(errno));
  for (size_t i = 0; i < tensors->rows.count; i++) {
    const etf_tensor_row *row = &tensors->rows.items[i];
    char run[32] = "", instruction[40] = "", path[PATH_MAX];
    if (row->run != ETF_ABSENT)
      snprintf(run, sizeof run, "_run%lld", (long long)row->run);
    if (row->is_output)
      snprintf(instruction, sizeof instruction, "_output");
    else if (row->instruction != ETF_ABSENT)
      snprintf(instruction, sizeof instruction, "_instruction%lld", (long long)row->instruction);
    snprintf(path, sizeof path, "%s/%06zu%s%s.npy", folder, i, run, instruction);
    etf_print_npy(etf_output_open(path), row);
    etf_output_close();
  }
}

static int run(void *parsed, const etf_arguments *arguments) {
  const tensors_flags *flags = parsed;
  etf_format format = (etf_format)flags->source.format;
  if (flags->other && flags->finds_first_nan)
    etf_die("choose one of --first-nan and --against");
  if (!flags->other && (flags->other_buffer || !isnan(flags->tolerance)))
    etf_die("--other-buffer and --tolerance go with --against OTHER");
  recording own;
  const etf_source_flags first_side = flags_of_side(flags, 0);
  open_recording(&own, &first_side, arguments->operands[0], flags->buffer, "--buffer");
  if (flags->save_folder)
    save(&own.tensors, flags->save_folder);
  int status = ETF_EXIT_OK;
  if (flags->other) {
    status = compare(flags, &own.tensors);
  } else if (flags->finds_first_nan) {
    etf_first_nan first;
    etf_error error;
    etf_require(etf_tensors_first_nan(&own.tensors, &first, &error), &error);
    etf_print_first_nan(etf_output_open(flags->source.output), &own.tensors, &first, format);
    status = first.has_nan || first.has_overflow ? ETF_EXIT_FINDING : ETF_EXIT_OK;
  } else {
    for (size_t i = 0; i < own.tensors.rows.count; i++)
      etf_tensor_measure(&own.tensors.rows.items[i]);
    etf_print_tensors(etf_output_open(flags->source.output), &own.tensors, format);
  }
  etf_output_close();
  if (format == ETF_FORMAT_CSV)
    etf_warn_of(&own.tensors.notes);
  close_recording(&own);
  return status;
}

static const etf_option options[] = {
    {"--buffer", "BIN", "the debug buffer that was recorded with the dump", &etf_input_file_type,
     offsetof(tensors_flags, buffer)},
    {"--first-nan", NULL, "find the first NaN or overflow; exit with 1 if there is one",
     &etf_switch_type, offsetof(tensors_flags, finds_first_nan)},
    {"--against", "OTHER", "measure OTHER's tensors against these", &etf_input_file_type,
     offsetof(tensors_flags, other)},
    {"--other-buffer", "BIN", "OTHER's debug buffer", &etf_input_file_type,
     offsetof(tensors_flags, other_buffer)},
    {"--tolerance", "ERROR", "exit with 1 if an element differs by more", &etf_number_type,
     offsetof(tensors_flags, tolerance)},
    {"--save", "FOLDER", "write each tensor there as .npy", &etf_text_type,
     offsetof(tensors_flags, save_folder)},
    ETF_FORMAT_OPTION(etf_source_flags),
    ETF_OUTPUT_OPTION(etf_source_flags),
    {0}};

const etf_command etf_tensors_command = {
    .name = "tensors",
    .summary = "Statistics of logged tensors; find a NaN; compare two models",
    .operands = "FILE --buffer BIN",
    .details =
        "Minimum, maximum and mean are over the finite elements. --against names the place where "
        "the error jumps. To pair by layer, give it --pte and --etrecord once for each dump.",
    .examples = "  etfast run model.pte --tensors model.bin -o model.etdp\n"
                "  etfast tensors model.etdp --buffer model.bin --first-nan\n"
                "  etfast tensors fp32.etdp --buffer fp32.bin --against fp16.etdp --other-buffer "
                "fp16.bin\n",
    .groups = {{options}, {etf_selection_options}, {etf_model_options}},
    ETF_DEFAULT_FLAGS(tensors_flags, .tolerance = NAN),
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
