// Which runs `etfast run` makes, under which tracer, and what it then saves and prints.
#include "cli/runner.h"

#include "cli/numbered_dumps.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/source.h"
#include "cli/twin.h"
#include "format/tags.h"
#include "options/context.h"
#include "render/views.h"

#include <etfast/control.h>
#include <etfast/host.h>
#include <etfast/writer.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

static const etf_runtime *runtime;

// A file sink that ends the program when it fails, since ETDumpGen would abort.
typedef struct tensor_file {
  etf_sink sink;
  etf_file_sink file;
  const char *path; // Null if no tensors are logged.
} tensor_file;

static void require_written(const tensor_file *tensors, etf_status status) {
  if (status != ETF_OK)
    etf_die("cannot write %s: %s", tensors->path, strerror(errno));
}

static etf_status write_tensor(etf_sink *sink, const void *data, size_t size_bytes,
                               uint64_t *offset) {
  tensor_file *tensors = (tensor_file *)sink;
  require_written(tensors, tensors->file.sink.write(&tensors->file.sink, data, size_bytes, offset));
  return ETF_OK;
}

static void make_recorded_runs(const etf_run_job *job, etf_loaded_model *model, etf_tracer *tracer,
                               tensor_file *tensors) {
  *tensors = (tensor_file){.sink.write = write_tensor, .path = job->tensors_path};
  if (tensors->path) {
    require_written(tensors,
                    etf_file_sink_open(&tensors->file, etf_side_output_open(tensors->path)));
    // These two outlast a crash, and then their tensors should too.
    if (job->recording.log_path || job->recording.drain_path)
      etf_side_output_keep();
    runtime->log_tensors(tracer, &tensors->sink);
  }
  etf_run_repeatedly(runtime, model, "run", job->runs.count);
  if (tensors->path)
    require_written(tensors, etf_file_sink_close(&tensors->file));
  runtime->unload(model);
}

// A ring may be shorter than the way from one run with detail to the next, so the last run is one.
static void end_on_detail(const etf_run_job *job, etf_recorder *recorder) {
  const uint32_t every = job->recording.profile_every;
  const uint64_t before_last = job->runs.count - job->recording.skip_runs - 1;
  recorder->first_phase = (uint32_t)((every - before_last % every) % every);
}

static void store_context(const etf_run_job *job, etf_recorder *recorder) {
  const char *name = etf_file_title(job->model.path);
  char facts[512];
  snprintf(facts, sizeof facts, "model=%.*s\nmodel_hash=%s\nexecutorch=%s\nthreads=%zu\n",
           (int)ETF_MIN(strcspn(name, "\n"), 255), name, job->model.hash,
           *runtime->version ? runtime->version : ETF_NOT_KNOWN, runtime->thread_count());
  etf_context_store(recorder, &job->recording, etf_text_of(facts));
}

static etf_tracer *record_with_etfast(const etf_run_job *job, tensor_file *tensors) {
  // A bad model or input must not leave a file behind that blocks the next try.
  if (job->recording.log_path || job->recording.drain_path)
    runtime->unload(runtime->load(&job->model, NULL));
  etf_tracer *tracer = runtime->open_tracer(ETF_TRACER_ETFAST, &job->recording);
  etf_recorder *recorder = runtime->recorder_of(tracer);
  etf_status status = etf_recorder_status(recorder);
  store_context(job, recorder);
  if (status == ETF_OK)
    status = etf_recording_apply(&job->recording, recorder, 1e9);
  if (status != ETF_OK) {
    etf_error error;
    etf_recording_explain(&job->recording, status, &error);
    etf_die("%s", error.message);
  }
  etf_loaded_model *model = runtime->load(&job->model, tracer);
  etf_set_enabled(recorder, false);
  etf_run_repeatedly(runtime, model, "warm-up", job->warmup);
  etf_set_enabled(recorder, true);
  if (job->recording.keep_last)
    end_on_detail(job, recorder);
  if (etf_needs_twin(job))
    etf_run_with_twin(runtime, job, model, recorder);
  else
    make_recorded_runs(job, model, tracer, tensors);
  return tracer;
}

static etf_tracer *record_with_etdumpgen(const etf_run_job *job, tensor_file *tensors) {
  etf_tracer *tracer = runtime->open_tracer(ETF_TRACER_ETDUMPGEN, NULL);
  // ETDumpGen cannot be turned off, so another instance of the model warms the machine up.
  if (job->warmup) {
    etf_loaded_model *untraced = runtime->load(&job->model, NULL);
    etf_run_repeatedly(runtime, untraced, "warm-up", job->warmup);
    runtime->unload(untraced);
  }
  make_recorded_runs(job, runtime->load(&job->model, tracer), tracer, tensors);
  return tracer;
}

static void add_latency(etf_samples *latencies, double latency_us) {
  if (!ETF_APPEND(*latencies, latency_us))
    etf_die("out of memory");
}

static void time_without_tracer(const etf_run_job *job) {
  etf_loaded_model *model = runtime->load(&job->model, NULL);
  etf_samples latencies = {0};
  etf_run_repeatedly(runtime, model, "warm-up", job->warmup);
  for (etf_progress loop = {"run", job->runs.count}; etf_progress_next(&loop);)
    add_latency(&latencies, runtime->run(model));
  runtime->unload(model);
  etf_print_latencies(etf_output_open(NULL), (const char *[]){"latency"}, &latencies, 1);
  etf_output_close();
  free(latencies.items);
}

static void compare_tracers(const etf_run_job *job) {
  enum { UNTRACED, STOCK, OURS, COUNT, RUNS_PER_DUMP = 64 };
  static const char *const names[COUNT] = {"no tracer", "ETDumpGen", "etfast"};
  etf_tracer *const tracers[COUNT] = {NULL, runtime->open_tracer(ETF_TRACER_ETDUMPGEN, NULL),
                                      runtime->open_tracer(ETF_TRACER_ETFAST, NULL)};
  etf_loaded_model *models[COUNT];
  etf_samples latencies[COUNT] = {{0}};
  for (size_t i = 0; i < COUNT; i++)
    models[i] = runtime->load(&job->model, tracers[i]);
  for (etf_progress loop = {"round", job->warmup + job->runs.count}; etf_progress_next(&loop);) {
    for (size_t i = 0; i < COUNT; i++) {
      const size_t turn = (size_t)((loop.begun + i) % COUNT);
      const double latency_us = runtime->run(models[turn]);
      if (loop.begun > job->warmup)
        add_latency(&latencies[turn], latency_us);
    }
    if (loop.begun % RUNS_PER_DUMP == 0) {
      runtime->reset_tracer(tracers[STOCK]);
      runtime->reset_tracer(tracers[OURS]);
    }
  }
  etf_printer *out = etf_output_open(NULL);
  etf_print_latencies(out, names, latencies, COUNT);
  etf_print(out, "\n");
  etf_output_close();
  for (size_t i = 0; i < COUNT; i++) {
    runtime->unload(models[i]);
    runtime->close_tracer(tracers[i]);
    free(latencies[i].items);
  }
}

// The recording is in the files of that name; or, without one, in the bytes.
static void print_report(const etf_run_job *job, const char *name, etf_text bytes) {
  if (job->output && etf_is_standard_output(job->output))
    return;
  const etf_source_flags flags = {.selection.method = job->model.method,
                                  .model_path = job->model.path,
                                  .etrecord_path = job->etrecord_path};
  etf_source source;
  etf_error error;
  etf_source_open(&source, &flags, &name, name != NULL);
  if (!name)
    etf_require(etf_trace_open_memory(bytes.data, bytes.size_bytes, &source.trace, &error), &error);
  const etf_report_options options = {.selection = source.selection,
                                      .by = job->etrecord_path ? ETF_BY_MODULE : ETF_BY_OPERATOR,
                                      .top = ETF_TABLE_ROWS,
                                      .samples = ETF_NO_SAMPLES};
  etf_report report;
  etf_require(etf_report_build(&report, source.trace, &options, &error), &error);
  etf_print_report(etf_output_open(NULL), &report, etf_text_of(etf_file_title(job->model.path)),
                   ETF_FORMAT_TABLE);
  etf_output_close();
  etf_report_free(&report);
  etf_source_close(&source);
}

static void save_and_report(const etf_run_job *job, etf_text bytes) {
  if (job->output) {
    etf_output_open(job->output);
    const etf_stream stream = etf_output_stream();
    stream.write(stream.context, bytes.data, bytes.size_bytes);
    etf_output_close();
  }
  etf_side_output_keep();
  print_report(job, NULL, bytes);
}

static void finish_with_drain(const etf_run_job *job, etf_recorder *recorder) {
  const etf_status status = etf_recorder_close(recorder);
  if (status != ETF_OK)
    etf_die("cannot drain to %s: %s", job->recording.drain_path,
            status == ETF_ERROR_IO ? strerror(errno) : etf_status_message(status));
  print_report(job, job->recording.drain_path, (etf_text){0});
}

static void finish_with_numbered_dumps(const etf_run_job *job, etf_recorder *recorder) {
  etf_numbered_dumps dumps;
  etf_error error;
  etf_view view;
  if (etf_numbered_dumps_open(&dumps, job->output, &error) != ETF_OK)
    etf_die("cannot write %s: %s", job->output, error.message);
  etf_view_take(recorder, &view);
  etf_status status = etf_drain_take_all(dumps.drain, &view, true);
  if (status != ETF_OK || (status = etf_drain_set_closed(dumps.drain, true)) != ETF_OK)
    etf_die("cannot write %s: %s", dumps.name,
            status == ETF_ERROR_IO ? strerror(errno) : etf_status_message(status));
  etf_recorder_close(recorder);
  etf_side_output_keep();
  etf_numbered_dumps_announce(&dumps);
  print_report(job, dumps.name, (etf_text){0});
  etf_numbered_dumps_free(&dumps);
}

// A stream cannot be split, and the raw log has no limit of 2 GiB.
static void finish_with_raw_log(const etf_run_job *job, etf_recorder *recorder) {
  etf_printer log = {0};
  const etf_stream stream = etf_printer_stream(&log);
  if (etf_write_log(recorder, &stream) != ETF_OK || log.error)
    etf_die("out of memory");
  etf_recorder_close(recorder);
  if (job->output)
    etf_warn("a dump holds 2 GiB, so the output is a raw log, which every etfast command reads");
  save_and_report(job, etf_printed(&log));
  free(log.bytes.items);
}

static void finish_with_dump(const etf_run_job *job, etf_tracer *tracer) {
  void *dump = NULL;
  size_t size_bytes = 0;
  const etf_status status = runtime->take_dump(tracer, &dump, &size_bytes);
  if (status == ETF_OK)
    save_and_report(job, (etf_text){dump, size_bytes});
  else if (status != ETF_ERROR_TOO_LARGE)
    etf_die("cannot write the dump: %s; use --drain, --keep-last or --profile-every",
            etf_status_message(status));
  else if (etf_can_be_numbered(job->output))
    finish_with_numbered_dumps(job, runtime->recorder_of(tracer));
  else
    finish_with_raw_log(job, runtime->recorder_of(tracer));
  free(dump);
}

static void record(const etf_run_job *job) {
  tensor_file tensors;
  etf_tracer *tracer = job->tracer == ETF_TRACER_ETFAST ? record_with_etfast(job, &tensors)
                                                        : record_with_etdumpgen(job, &tensors);
  if (job->recording.drain_path)
    finish_with_drain(job, runtime->recorder_of(tracer));
  else
    finish_with_dump(job, tracer);
  runtime->close_tracer(tracer);
}

// Better now than after the runs.
static void check_etrecord(const etf_run_job *job) {
  etf_source source;
  etf_source_open(&source, &(etf_source_flags){.etrecord_path = job->etrecord_path}, NULL, 0);
  etf_source_close(&source);
}

static int run(void *parsed, const etf_arguments *arguments) {
  etf_run_job *job = parsed;
  etf_run_job_settle(job, arguments);
  runtime->start();
  etf_model_files_check(&job->model);
  check_etrecord(job);
  etf_progress_catch_interrupt();
  if (job->compares)
    compare_tracers(job);
  if (job->tracer == ETF_TRACER_NONE) {
    time_without_tracer(job);
    return ETF_EXIT_OK;
  }
  record(job);
  return etf_progress_was_interrupted() ? 128 + SIGINT : ETF_EXIT_OK;
}

int etf_runner_main(const etf_runtime *given_runtime, int count, char **words) {
  etf_command command = etf_run_description;
  command.run = run;
  runtime = given_runtime;
  return etf_command_main(&command, count, words);
}
