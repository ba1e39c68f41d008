// Opening the trace and the model that a command names.
#include "cli/source.h"

#include "base/numbers.h"
#include "format/bytes.h"
#include "host/paths.h"
#include "os/command.h"
#include "report/trace_notes.h"
#include "terminal/file_guard.h"
#include "terminal/output.h"

#include <stdlib.h>

static etf_status parse_runs(const char *text, void *field) {
  for (;; text++) {
    etf_range range;
    if (!etf_parse_range(&text, &range.first, &range.last))
      return ETF_ERROR_ARGUMENT;
    if (!ETF_APPEND(*(etf_ranges *)field, range))
      return ETF_ERROR_MEMORY;
    if (!*text)
      return ETF_OK;
  }
}

static void free_runs(void *field) {
  free(((etf_ranges *)field)->items);
}

static const etf_option_type runs_type = {"runs and ranges such as 3,10-19", parse_runs, free_runs};

static etf_status parse_peak(const char *text, void *field) {
  return etf_valid_if(etf_number_type.parse(text, field) == ETF_OK && *(double *)field > 0);
}

const etf_option_type etf_peak_type = {"a number above 0, such as 12.8", parse_peak};

#define FIELD(name) offsetof(etf_source_flags, name)

#define RUN_CHOICE_OPTIONS                                                                         \
  {"--only-runs",                                                                                  \
   "LIST",                                                                                         \
   "only these runs, counted from 0, such as 3,10-19",                                             \
   &runs_type,                                                                                     \
   FIELD(selection.runs),                                                                          \
   .topic = ETF_TOPIC_SELECTION},                                                                  \
  {                                                                                                \
    "--block", "NAME", "only runs with this name or label", &etf_text_type,                        \
        FIELD(selection.block), .topic = ETF_TOPIC_SELECTION                                       \
  }

const etf_option etf_run_choice_options[] = {RUN_CHOICE_OPTIONS, {0}};

const etf_option etf_selection_options[] = {
    RUN_CHOICE_OPTIONS,
    {"--skip", "N", "leave out the first N runs, as a warm-up", &etf_count_type,
     FIELD(selection.skip), .topic = ETF_TOPIC_SELECTION},
    {"--tick-hz", "RATE", "the clock's rate, such as 168MHz (default: the dump's, or 1GHz)",
     &etf_rate_type, FIELD(selection.tick_hz), .topic = ETF_TOPIC_SELECTION},
    {0}};

const etf_option etf_model_options[] = {
    {"--pte", "MODEL.pte", "take operators, backends and shapes from the model; may be repeated",
     &etf_input_files_type, FIELD(models)},
    ETF_ETRECORD_OPTION("take modules and source lines from its ETRecord; may be repeated"),
    ETF_METHOD_OPTION(etf_source_flags, selection.method),
    {0}};

const char *etf_file_title(const char *path) {
  return strcmp(path, "-") == 0 ? "standard input" : etf_path_name(path);
}

void etf_source_warn(const etf_source *source) {
  etf_notes notes = {0};
  if (source->trace)
    etf_note_doubts(&notes, source->trace, &source->selection);
  etf_warn_of(&notes);
  etf_notes_free(&notes);
}

// python/etfast/_etrecord.py, as the build embeds it.
extern const unsigned char etf_embedded_etrecord_reader[];

static void read_etrecord(const char *path, etf_printer *table) {
  etf_command_set_variable("ETFAST_ETRECORD_PATH", path);
  etf_command_capture_python((const char *)etf_embedded_etrecord_reader, etf_printer_stream(table));
  if (table->error)
    etf_die("out of memory");
}

void etf_source_add_models(etf_source *source, etf_paths models, etf_paths etrecords) {
  etf_error error;
  if (ETF_MAX(models.count, etrecords.count) > ETF_MAX_MODEL_FILES)
    etf_die("--pte and --etrecord may each be given up to %d times", ETF_MAX_MODEL_FILES);
  for (size_t i = 0; i < models.count; i++)
    etf_require(etf_model_set_add_program(&source->files, models.items[i], &error), &error);
  for (size_t i = 0; i < etrecords.count; i++) {
    etf_printer *table = &source->etrecord_tables[i];
    read_etrecord(etrecords.items[i], table);
    etf_require(
        etf_model_set_add_etrecord(&source->files, etrecords.items[i], etf_printed(table), &error),
        &error);
  }
  source->selection.models = etf_model_set_pair(&source->files);
}

void etf_source_open_trace(etf_source *source, const etf_selection *selection,
                           const char *const *paths, size_t count) {
  etf_error error;
  *source = (etf_source){.selection = *selection};
  if (!count)
    return;
  etf_require(etf_trace_open(paths, count, &source->trace, &error), &error);
  etf_guard_trace(source->trace);
  snprintf(source->title, sizeof source->title, count > 1 ? "%.255s and %zu more" : "%.255s",
           etf_file_title(paths[0]), count - 1);
}

void etf_source_open(etf_source *source, const etf_source_flags *flags, const char *const *paths,
                     size_t count) {
  etf_source_open_trace(source, &flags->selection, paths, count);
  etf_source_add_models(source, flags->models, flags->etrecords);
}

void etf_source_open_model(etf_source *source, etf_source_flags flags,
                           const etf_arguments *arguments) {
  flags.models = (etf_paths){arguments->operands, 1};
  etf_source_open(source, &flags, arguments->operands + 1, arguments->operand_count - 1);
}

void etf_source_close(etf_source *source) {
  etf_trace_close(source->trace);
  etf_model_set_close(&source->files);
  for (size_t i = 0; i < ETF_MAX_MODEL_FILES; i++)
    free(source->etrecord_tables[i].bytes.items);
}
