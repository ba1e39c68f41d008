// A recording that is too large for one dump is saved in another form.
#include "cli/run_output.h"

#include "cli/source.h"
#include "launch/numbered_dumps.h"
#include "render/views.h"
#include "terminal/output.h"

#include <etfast/host.h>
#include <etfast/writer.h>

#include <errno.h>
#include <stdlib.h>

// ETDumpGen's dump does not say which method ran.
static const char *only_method(const etf_workload *work) {
  if (work->takes_all_methods || work->methods.count > 1)
    return NULL;
  return work->methods.count ? work->methods.items[0] : "forward";
}

// The recording is in the files of that name; or, without one, in the bytes.
static void print_report(const etf_run_job *job, const char *name, etf_text bytes) {
  if (job->output && etf_is_standard_output(job->output))
    return;
  const char *model_path = job->path, *etrecord_path = job->etrecord_path;
  const etf_source_flags flags = {.selection.method = only_method(&job->work),
                                  .models = etf_one_path(&model_path),
                                  .etrecords = etf_one_path(&etrecord_path)};
  etf_source source;
  etf_error error;
  etf_source_open(&source, &flags, &name, name != NULL);
  if (!name)
    etf_require(etf_trace_open_memory(bytes.data, bytes.size_bytes, &source.trace, &error), &error);
  const etf_report_options options = {.selection = source.selection,
                                      .by = job->etrecord_path ? ETF_BY_MODULE : ETF_BY_OPERATOR,
                                      .top = ETF_TABLE_ROWS,
                                      .fits_screen = true,
                                      .samples = ETF_NO_SAMPLES,
                                      .explains = true};
  etf_report report;
  etf_require(etf_report_build(&report, source.trace, &options, &error), &error);
  etf_print_report(etf_output_open(NULL), &report, etf_text_of(etf_file_title(job->path)),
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
  if (etf_numbered_dumps_open(&dumps, job->output, recorder->log->facts.block_count, &error) !=
      ETF_OK)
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

static void finish_with_dump(const etf_runtime *runtime, const etf_run_job *job,
                             etf_tracer *tracer) {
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

void etf_finish_recording(const etf_runtime *runtime, const etf_run_job *job, etf_tracer *tracer) {
  if (job->recording.drain_path)
    finish_with_drain(job, runtime->recorder_of(tracer));
  else
    finish_with_dump(runtime, job, tracer);
}
