// etfast record: runs a program with the stand-in library in place of ExecuTorch's own.
#include "cli/commands.h"

#include "host/paths.h"
#include "launch/child.h"
#include "launch/collect.h"
#include "launch/record_notes.h"
#include "launch/scratch.h"
#include "options/recording.h"
#include "os/command.h"
#include "os/files.h"
#include "os/memory.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct record_flags {
  etf_recording recording;
  const char *output;
  bool adds_no_tracers;
} record_flags;

static void export_options(const etf_arguments *arguments, const etf_recording *recording,
                           bool adds_tracers) {
  for (size_t i = 0; i < arguments->given_count; i++) {
    const etf_option *option = arguments->given[i].option;
    if (option->variable && option->type->file)
      etf_export_path(option->variable, arguments->given[i].text);
    else if (option->variable)
      setenv(option->variable, arguments->given[i].text, 1);
  }
  // One variable holds all the notes.
  if (*recording->notes)
    setenv("ETFAST_NOTE", recording->notes, 1);
  if (adds_tracers)
    setenv(ETF_ADD_TRACERS_VARIABLE, "1", 1);
  else
    unsetenv(ETF_ADD_TRACERS_VARIABLE);
}

// Better now than after the program has run.
static void check_is_new(const char *path) {
  if (path && access(path, F_OK) == 0)
    etf_die("%s: %s", path, etf_status_message(ETF_ERROR_EXISTS));
}

static const char *variable_or_null(const char *variable) {
  const char *text = getenv(variable);
  return text && *text ? text : NULL;
}

// The stand-in obeys the variables too, so what is collected afterwards must follow them.
static const char *take_variable(const char *variable, char path[PATH_MAX]) {
  const char *text = variable_or_null(variable);
  if (!text)
    return NULL;
  snprintf(path, PATH_MAX, "%s", text);
  etf_export_path(variable, path);
  return path;
}

static etf_recording settle_recording(const record_flags *flags) {
  etf_recording recording = flags->recording;
  etf_error error;
  etf_require(etf_recording_check(&recording, &error), &error);
  static char log_path[PATH_MAX], drain_path[PATH_MAX];
  if (!recording.log_path)
    recording.log_path = take_variable("ETFAST_LOG", log_path);
  if (!recording.drain_path)
    recording.drain_path = take_variable("ETFAST_DRAIN", drain_path);
  char *first_drained = recording.drain_path ? etf_drain_file_path(recording.drain_path, 0) : NULL;
  check_is_new(recording.log_path);
  check_is_new(recording.drain_path);
  check_is_new(first_drained);
  free(first_drained);
  if (flags->output && recording.drain_path)
    etf_die("--drain writes its own dumps, so it cannot go with -o");
  return recording;
}

// One that was killed with its parent may take a moment to go.
static bool is_process_left(const char *tally_path) {
  for (int waited_ms = 0; waited_ms < 1000; waited_ms += 5) {
    if (!etf_pages_file_is_in_use(tally_path))
      return false;
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  }
  return true;
}

static void announce(const char *path) {
  const char *quote = strpbrk(path, " \t\"$&()*;<>?[\\`|") ? "'" : "";
  etf_warn("saved the recording; read it with: etfast report %s%s%s", quote, path, quote);
}

static int run(void *parsed, const etf_arguments *arguments) {
  enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };
  const record_flags *flags = parsed;
  const etf_recording recording = settle_recording(flags);
  const char *collects_to = flags->output ? flags->output : recording.drain_path;
  etf_export_preload();
  const char *saved_to = collects_to ? collects_to : recording.log_path;
  const bool adds_tracers = saved_to && !flags->adds_no_tracers;
  export_options(arguments, &recording, adds_tracers);
  etf_scratch files;
  etf_scratch_make(&files, recording.log_path ? recording.log_path : collects_to);
  etf_collection collection = {recording.log_path ? recording.log_path : files.logs,
                               etf_new_recording_id()};
  char id[24];
  snprintf(id, sizeof id, "%" PRIu64, collection.recording);
  setenv(ETF_RECORDING_VARIABLE, id, 1);
  if (collects_to)
    etf_export_path(ETF_SPOOL_VARIABLE, files.logs);
  else
    unsetenv(ETF_SPOOL_VARIABLE);

  const int status = etf_child_run(arguments->operands);
  etf_command_survive_failed_writes();
  const int exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  collection.has_live_process = collects_to && is_process_left(files.tally);
  const etf_record_notes found = etf_relay_notes(files.notes);
  if (!found.recorded && !found.refused && !found.has_unsaved_tracer &&
      exit_status != CANNOT_EXECUTE && exit_status != NOT_FOUND)
    etf_explain_silence(&found, arguments->operands[0], adds_tracers);
  const bool misses_tracer = saved_to && found.has_unsaved_tracer;
  const bool has_lost = etf_relay_tally(files.tally, &collection.unsaved_tracers) || misses_tracer;
  collection.unsaved_tracers += misses_tracer;
  const bool has_all_logs = etf_scratch_adopt_logs(&files, collection.logs);
  bool is_collected = true;
  if (flags->output)
    is_collected = etf_collect_output(&collection, flags->output);
  else if (recording.drain_path)
    is_collected =
        etf_collect_drains(&collection, recording.drain_path, recording.drain_file_bytes);
  if (!flags->output && (recording.log_path || recording.drain_path))
    etf_mark_unsaved_tracers(&collection, recording.drain_path);
  if (collection.has_live_process)
    etf_warn("the command has left a process running, whose later runs go to %s",
             recording.drain_path ? recording.drain_path : collection.logs);
  else if (is_collected)
    etf_scratch_remove_logs(&files);
  if (!collection.has_live_process)
    etf_scratch_remove(&files);
  if (flags->output ? collection.is_in_one_file
                    : saved_to && found.recorded && is_collected && !collection.unsaved_tracers)
    announce(saved_to);
  if (WIFSIGNALED(status))
    return etf_die_alike(WTERMSIG(status));
  const bool is_saved = is_collected && !collection.lacks_runs && !has_lost && has_all_logs;
  return exit_status || is_saved ? exit_status : ETF_EXIT_BAD_INPUT;
}

static const etf_option options[] = {
    {"--output", "FILE", "also write every finished run to FILE, however the program ends",
     &etf_output_file_type, offsetof(record_flags, output)},
    {"--no-added-tracers", NULL, "leave methods that are loaded without a tracer as they are",
     &etf_switch_type, offsetof(record_flags, adds_no_tracers), .topic = ETF_TOPIC_RECORDING},
    {0}};

const etf_command etf_record_command = {
    .name = "record",
    .summary = "Profile a program that runs ExecuTorch, unchanged",
    .operands = "-- COMMAND...",
    .details = "With -o, --log or --drain, a method that is loaded without a tracer gets one. A "
               "program that has an ETDumpGen records through etfast, and gets its dump from its "
               "usual calls. Output, exit status and signals pass through. ExecuTorch must be a "
               "shared library, as it is in Python. The tracers that -o and --drain add have "
               "--overhead 2 and the ordered clock by default. A program's own ETDumpGen, --log "
               "and --keep-slower-than record operators in every run.",
    .examples = "  etfast record -o llm.etdp -- python generate.py\n"
                "  etfast record --overhead 0.5 -o app.etdp -- ./app --model model.pte\n"
                "  etfast record --log app.log --keep-last 100 -- ./app\n",
    .groups = {{options}, {etf_recording_options, offsetof(record_flags, recording)}},
    ETF_DEFAULT_FLAGS(record_flags, .output = NULL),
    .min_operands = 1,
    .ends_at_operand = true,
    .run = run};
