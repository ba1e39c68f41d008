// etfast run: has etfast-run measure the model, and then saves the recording and reports on it.
#include "cli/commands.h"

#include "cli/report_flags.h"
#include "launch/numbered_dumps.h"
#include "launch/runner.h"
#include "measure/run_job.h"
#include "render/views.h"
#include "terminal/progress.h"

#include <signal.h>
#include <stdlib.h>

typedef struct run_flags {
  etf_source_flags source; // First, so that its options need no offset.
  etf_run_job job;
  etf_report_flags report;
} run_flags;

static bool shows_latencies(const etf_run_job *job) {
  return job->compares || job->tracer == ETF_TRACER_NONE;
}

static void check_outputs(const run_flags *flags) {
  const etf_run_job *job = &flags->job;
  if (flags->source.output && job->tracer == ETF_TRACER_NONE)
    etf_die("--tracer none records nothing, so it cannot go with --output");
  if (flags->source.output && job->recording.drain_path)
    etf_die("--drain writes its own dumps, so it cannot go with -o");
  if (shows_latencies(job) &&
      (!etf_is_for_people((etf_format)flags->report.format) ||
       (flags->source.output && etf_is_standard_output(flags->source.output))))
    etf_die("--compare and --tracer none print text, so standard output cannot also take JSON, CSV "
            "or a dump");
  if (job->tensors_path && !flags->source.output && !job->recording.log_path &&
      !job->recording.drain_path)
    etf_warn("the tensors can be read only with their dump; save it with -o FILE");
}

// The tensors appear together with their dump. But a log or a drain outlasts a crash, and then so
// should they.
static etf_given_option *redirect_tensors(const etf_run_job *job, const etf_arguments *arguments) {
  if (!job->tensors_path || job->recording.log_path || job->recording.drain_path)
    return NULL;
  for (size_t i = 0; i < arguments->given_count; i++)
    if (arguments->given[i].text == job->tensors_path) {
      arguments->given[i].text = etf_side_output_open(job->tensors_path);
      return &arguments->given[i];
    }
  return NULL;
}

// ETDumpGen's dump does not say which method ran.
static const char *only_method(const etf_workload *work, const etf_program *program) {
  if (work->takes_all_methods || work->methods.count > 1)
    return NULL;
  if (work->methods.count)
    return work->methods.items[0];
  return etf_program_method(program, "forward") ? "forward" : NULL;
}

static etf_trace *open_recording(etf_text bytes) {
  etf_trace *trace;
  etf_error error;
  etf_require(etf_trace_open_memory(bytes.data, bytes.size_bytes, &trace, &error), &error);
  return trace;
}

static void show_latencies(etf_text recording, const run_flags *flags) {
  etf_trace *trace = open_recording(recording);
  etf_report report;
  etf_error error;
  etf_require(etf_report_build(&report, trace, &(etf_report_options){0}, &error), &error);
  etf_printer *out = etf_output_open(NULL);
  out->markdown = flags->report.format == ETF_FORMAT_MARKDOWN;
  etf_print_latencies(out, &report);
  etf_print(out, flags->job.tracer == ETF_TRACER_NONE ? "" : "\n");
  etf_output_close();
  etf_report_free(&report);
  etf_trace_close(trace);
}

static void save(const etf_trace *trace, etf_text recording, const char *output) {
  etf_error error;
  if (etf_fits_one_dump(trace)) {
    etf_require(etf_output_trace(output, trace, &(etf_rewrite){0}, &error), &error);
  } else if (etf_can_be_numbered(output)) {
    etf_numbered_dumps dumps;
    if (etf_numbered_dumps_open(&dumps, output, trace->info.block_count, &error) != ETF_OK ||
        etf_rewrite_to_drain(trace, &(etf_rewrite){0}, dumps.drain, &error) != ETF_OK)
      etf_die("cannot write %s: %s", output, error.message);
    etf_numbered_dumps_announce(&dumps);
    etf_numbered_dumps_free(&dumps);
  } else {
    etf_warn("a dump holds 2 GiB, so the output is a raw log, which every etfast command reads");
    etf_print_bytes(etf_output_open(output), recording.data, recording.size_bytes);
    etf_output_close();
  }
}

// With a saved recording, the model need not run again.
static etf_next_command next_command(const run_flags *flags, const etf_arguments *arguments) {
  const etf_recording *recording = &flags->job.recording;
  const char *saved = recording->log_path ? recording->log_path : recording->drain_path;
  saved = flags->source.output ? flags->source.output : saved;
  etf_next_command next = {0};
  if (!saved) {
    etf_next_repeat(&next, "run", arguments);
    return next;
  }
  etf_next_add_word(&next, "html");
  etf_next_add_path(&next, saved);
  etf_next_add_word(&next, "--pte");
  etf_next_add_path(&next, flags->job.path);
  if (flags->source.etrecords.count) {
    etf_next_add_word(&next, "--etrecord");
    etf_next_add_path(&next, flags->source.etrecords.items[0]);
  }
  return next;
}

static int save_and_report(const run_flags *flags, const etf_arguments *arguments,
                           etf_source *source, etf_text recording,
                           const etf_report_options *options) {
  etf_error error;
  if (flags->job.recording.drain_path)
    etf_require(etf_trace_open(&flags->job.recording.drain_path, 1, &source->trace, &error),
                &error);
  else
    source->trace = open_recording(recording);
  if (flags->source.output)
    save(source->trace, recording, flags->source.output);
  etf_side_output_keep();
  source->is_just_measured = true;
  snprintf(source->title, sizeof source->title, "%.255s", etf_file_title(flags->job.path));
  if (flags->source.output && etf_is_standard_output(flags->source.output))
    return ETF_EXIT_OK;
  etf_next_command next = next_command(flags, arguments);
  return etf_show_report(source, options, &flags->report, NULL, &next);
}

static int run(void *parsed, const etf_arguments *arguments) {
  run_flags *flags = parsed;
  etf_run_job *job = &flags->job;
  etf_run_job_settle(job, arguments);
  check_outputs(flags);
  flags->report.is_verbose = job->work.is_verbose;
  etf_source source;
  etf_source_open_model(&source, flags->source, arguments);
  source.selection.tick_hz = 1e9; // ETDumpGen does not store the runner's rate.
  source.selection.method = only_method(&job->work, source.files.programs);
  const etf_report_options options = etf_settle_report_flags(
      &flags->report, &source, flags->source.etrecords.count ? ETF_BY_MODULE : ETF_BY_OPERATOR);
  etf_given_option *tensors = redirect_tensors(job, arguments);
  etf_progress_catch_interrupt(true);
  etf_printer recordings = {0};
  const etf_runner_end end = etf_launch_runner(&etf_run_job_command, "run", arguments,
                                               &source.selection.models.items, &recordings);
  if (tensors)
    tensors->text = job->tensors_path; // The next command shows the user's own name.
  const bool records = job->tracer != ETF_TRACER_NONE, has_run = end == ETF_RUNNER_FINISHED;
  const bool has_some_runs = end == ETF_RUNNER_FAILED && recordings.bytes.count;
  etf_text rest = etf_printed(&recordings);
  for (int i = 0; has_run && i < job->compares + !records; i++)
    show_latencies(etf_take_recording(&rest), flags);
  if (has_some_runs)
    etf_warn("the report has the runs that were finished by then");
  int status = ETF_EXIT_OK;
  if ((has_run && records) || has_some_runs)
    status = save_and_report(flags, arguments, &source, rest, &options);
  etf_source_close(&source);
  free(recordings.bytes.items);
  if (end == ETF_RUNNER_FAILED)
    return ETF_EXIT_BAD_INPUT;
  return !has_run || (records && etf_progress_was_interrupted()) ? 128 + SIGINT : status;
}

#define FIELD(name) offsetof(run_flags, name)

static const etf_option options[] = {
    {"--output", "FILE", "save the dump", &etf_output_file_type, FIELD(source.output)},
    ETF_ETRECORD_OPTION("report by module, from the model's ETRecord"),
    {0}};

const etf_command etf_run_command = {
    .name = "run",
    .summary = "Profile a model, on this machine or on a device",
    .operands = "MODEL.pte",
    .details =
        "Runs the model, and prints its latency, what is slow and what to try. Without --input, "
        "floats are the same random numbers in (0, 1) each time, and integers are 1.",
    .examples = "  etfast run model.pte -o model.etdp\n"
                "  etfast run model.pte --threads 1,2,4\n"
                "  etfast run llm.pte --prompt-tokens 64 --new-tokens 128\n"
                "  etfast run model.pte --input image.npy --tensors model.bin -o model.etdp\n"
                "  etfast run model.pte --runs 1000000 --keep-slower-than 5ms --log model.log\n",
    .groups = {{options},
               {etf_run_options, FIELD(job)},
               {etf_workload_options, FIELD(job.work)},
               {etf_recording_options, FIELD(job.recording)},
               {etf_report_flag_options, FIELD(report)},
               {etf_run_choice_options}},
    ETF_DEFAULT_FLAGS(run_flags, .job.recording.orders_clock = true,
                      .report = {.by = ETF_NOT_CHOSEN, .order = ETF_NOT_CHOSEN}),
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
