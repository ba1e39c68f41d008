// Opening the trace and the model that a command names.
#include "cli/source.h"

#include "base/numbers.h"
#include "cli/file_guard.h"
#include "host/paths.h"
#include "os/command.h"
#include "runs/model_match.h"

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

const etf_option etf_selection_options[] = {
    {"--only-runs", "LIST", "only these runs, counted from 0, such as 3,10-19", &runs_type,
     FIELD(selection.runs), .former_flag = "--runs", .topic = ETF_TOPIC_SELECTION},
    {"--block", "NAME", "only runs with this name or label", &etf_text_type, FIELD(selection.block),
     .topic = ETF_TOPIC_SELECTION},
    {"--skip", "N", "leave out the first N runs, as a warm-up", &etf_count_type,
     FIELD(selection.skip), .topic = ETF_TOPIC_SELECTION},
    {"--tick-hz", "RATE", "the clock's rate, such as 168MHz (default: the dump's, or 1GHz)",
     &etf_rate_type, FIELD(selection.tick_hz), .topic = ETF_TOPIC_SELECTION},
    {0}};

const etf_option etf_model_options[] = {{"--pte", "MODEL.pte",
                                         "take operators, backends and shapes from the model",
                                         &etf_input_file_type, FIELD(model_path)},
                                        ETF_ETRECORD_OPTION(etf_source_flags, etrecord_path),
                                        ETF_METHOD_OPTION(etf_source_flags, selection.method),
                                        {0}};

const char *etf_file_title(const char *path) {
  return strcmp(path, "-") == 0 ? "standard input" : etf_path_name(path);
}

static void warn_of_another_model(etf_source *source, const char *model_path) {
  source->is_of_another_model = etf_is_of_another_model(source->trace, &source->program);
  if (source->is_of_another_model)
    etf_warn("%s is not the file that was run, by its hash, so its names and shapes may be wrong",
             model_path);
}

static void warn_of_doubts(etf_source *source, const etf_source_flags *flags) {
  const etf_trace *trace = source->trace;
  if (flags->model_path)
    warn_of_another_model(source, flags->model_path);
  else if (flags->selection.method && !trace->block_sections.count)
    etf_warn("the dump does not name its methods, so --method needs --pte to select any runs");
  if (trace->is_from_arm_runner && trace->gaps.uncounted_dumps && !(flags->selection.tick_hz > 0))
    etf_warn(
        "a board wrote this dump, and it does not hold the clock's rate, so ticks are shown as "
        "ns; pass --tick-hz");
}

// python/etfast/_etrecord.py, as the build embeds it.
extern const unsigned char etf_embedded__etrecord_py[];

static void open_etrecord(etf_source *source, const char *path) {
  etf_command_set_variable("ETFAST_ETRECORD_PATH", path);
  FILE *output = etf_command_start_python((const char *)etf_embedded__etrecord_py);
  char bytes[4096];
  for (size_t count; output && (count = fread(bytes, 1, sizeof bytes, output));)
    etf_print_bytes(&source->etrecord_table, bytes, count);
  if (output)
    pclose(output);
  etf_error error;
  if (source->etrecord_table.error)
    etf_die("out of memory");
  if (etf_etrecord_parse(&source->etrecord, etf_printed(&source->etrecord_table), &error) != ETF_OK)
    etf_die("%s: %s", path, error.message);
  source->selection.etrecord = &source->etrecord;
}

void etf_source_open(etf_source *source, const etf_source_flags *flags, const char *const *paths,
                     size_t count) {
  etf_error error;
  *source = (etf_source){.selection = flags->selection};
  if (flags->model_path) {
    etf_require(etf_program_open(&source->program, flags->model_path, &error), &error);
    source->selection.program = &source->program;
  }
  if (flags->etrecord_path)
    open_etrecord(source, flags->etrecord_path);
  if (!count)
    return;
  etf_require(etf_trace_open(paths, count, &source->trace, &error), &error);
  etf_guard_trace(source->trace);
  warn_of_doubts(source, flags);
  snprintf(source->title, sizeof source->title, count > 1 ? "%.255s and %zu more" : "%.255s",
           etf_file_title(paths[0]), count - 1);
}

void etf_source_close(etf_source *source) {
  etf_trace_close(source->trace);
  etf_program_close(&source->program);
  etf_etrecord_close(&source->etrecord);
  free(source->etrecord_table.bytes.items);
}
