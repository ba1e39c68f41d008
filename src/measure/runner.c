// Which runs `etfast run` makes, and under which tracer.
#include "measure/runtime.h"

#include "device/agent.h"
#include "measure/checkpoints.h"
#include "measure/cores.h"
#include "measure/hand_over.h"
#include "measure/passes.h"
#include "measure/run_timing.h"
#include "measure/trial.h"
#include "os/system.h"
#include "record/tagged.h"

#include <etfast/control.h>
#include <etfast/host.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

static const etf_runtime *runtime;
static char **all_words;

// A file sink that ends the program when it fails, since ETDumpGen would abort.
typedef struct tensor_file {
  etf_sink sink;
  etf_file_sink file;
  const char *path; // Null if no tensors are logged.
  uint64_t *checksum;
} tensor_file;

static void require_written(const tensor_file *tensors, etf_status status) {
  if (status != ETF_OK)
    etf_die("cannot write %s: %s", tensors->path, strerror(errno));
}

static etf_status write_tensor(etf_sink *sink, const void *data, size_t size_bytes,
                               uint64_t *offset) {
  tensor_file *tensors = (tensor_file *)sink;
  require_written(tensors, tensors->file.sink.write(&tensors->file.sink, data, size_bytes, offset));
  *tensors->checksum += etf_hash_bytes(data, size_bytes);
  return ETF_OK;
}

// A part is one method on one count of threads.
typedef struct session {
  const etf_run_job *job;
  etf_run_plan plan;
  etf_driver driver;
  size_t part_count;
  double part_seconds;
  uint64_t round_count, round;
  etf_tracer *tracer;
  etf_peak_watch peak;
  tensor_file tensors;
} session;

// Nothing may be loaded. It gives the part's label for a list of counts, and otherwise "".
static const char *begin_part(session *s, size_t part) {
  static char label[1024];
  const etf_thread_counts *threads = &s->job->work.threads;
  const char *own = s->job->recording.label;
  const uint32_t count = threads->items[part / s->plan.methods.count];
  s->driver.method = &s->plan.methods.items[part % s->plan.methods.count];
  if (threads->count)
    etf_use_threads(runtime, count);
  if (threads->count > 1)
    snprintf(label, sizeof label, "%.900s%s" ETF_THREADS_LABEL "%u", own ? own : "", own ? " " : "",
             (unsigned)count);
  return label;
}

static void time_parts(session *s, void (*time_one)(etf_stopwatch *)) {
  etf_stopwatch watch = {&s->driver, s->job->runs.count, s->part_seconds};
  etf_stopwatch_open(&watch);
  for (size_t i = 0; i < s->part_count && !etf_progress_was_interrupted(); i++) {
    etf_progress_cool_down(i ? s->job->work.cool_down_ns : 0);
    const char *label = begin_part(s, i);
    if (s->part_count > 1)
      snprintf(watch.title, sizeof watch.title, "%.120s%s%.120s", label, *label ? ", " : "",
               s->driver.method->name);
    time_one(&watch);
  }
  etf_hand_over_log(&watch.recorder);
  etf_recorder_close(&watch.recorder);
}

// Not before the warm-up is over, which ETDumpGen would log too.
static void log_tensors(session *s) {
  tensor_file *tensors = &s->tensors;
  const etf_run_job *job = s->job;
  if (!job->tensors_path || tensors->path)
    return;
  *tensors = (tensor_file){.sink.write = write_tensor,
                           .path = job->tensors_path,
                           .checksum = &s->driver.tensor_checksum};
  require_written(tensors, etf_file_sink_open(&tensors->file, tensors->path));
  runtime->log_tensors(s->tracer, &tensors->sink);
}

// A ring may be shorter than the gap between two runs with detail, so the last window has its
// detail in its last run.
static void run_to_end_on_detail(session *s, etf_loaded_model *model, etf_progress *loop) {
  const uint32_t every = s->job->recording.profile_every;
  const uint64_t last_window = (loop->count - 1) / every * every;
  while (etf_progress_next(loop)) {
    const etf_pass_kind in_last_window =
        loop->begun == loop->count ? ETF_PASS_DETAILED : ETF_PASS_LATENCY_ONLY;
    etf_pass(&s->driver, model, loop->begun > last_window ? in_last_window : ETF_PASS_PLAIN);
  }
  if (!etf_run_has_detail(s->driver.recorder) && !etf_progress_was_interrupted())
    etf_pass(&s->driver, model, ETF_PASS_DETAILED);
}

// Under an overhead budget, the windows' length is not known beforehand.
static uint32_t window_runs(const etf_run_job *job) {
  return ETF_MAX(job->recording.profile_every, 1);
}

// Counts of threads take turns, so that a machine that changes speed does not show as a speed-up.
// Each round loads the model again.
static uint64_t count_rounds(const etf_run_job *job) {
  enum { MAX_ROUNDS = 5 };
  if ((job->work.threads.count < 2 && !job->work.cool_down_ns) || job->tensors_path ||
      job->recording.skip_runs || !job->work.warmup.count)
    return 1;
  return ETF_MAX(ETF_MIN(job->runs.count / window_runs(job), MAX_ROUNDS), 1);
}

// Rounds share out whole windows of sampling, and the last takes what is left.
static uint64_t runs_of_round(const session *s) {
  const etf_run_job *job = s->job;
  if (job->runs.count == UINT64_MAX)
    return UINT64_MAX;
  const uint64_t all = job->runs.count - job->recording.skip_runs;
  const uint64_t each = all / window_runs(job) / s->round_count * window_runs(job);
  return s->round + 1 < s->round_count ? each : all - each * s->round;
}

static void record_part_with_etfast(session *s, const char *label) {
  const etf_run_job *job = s->job;
  etf_driver *driver = &s->driver;
  if (*label)
    etf_set_label(driver->recorder, label);
  const etf_program *program = &s->plan.program;
  s->peak.method =
      (uint32_t)(etf_program_method(program, driver->method->name) - program->methods.items) + 1;
  etf_peak_watch_note(&s->peak, ETF_BEFORE_LOADING);
  etf_loaded_model *model = runtime->load(driver->method, s->tracer);
  etf_peak_watch_note(&s->peak, ETF_AFTER_LOADING);
  etf_forget_sizes(driver);
  driver->has_small_log =
      job->recording.memory_limit_bytes && job->recording.memory_limit_bytes < 1 << 20;
  etf_output_watch_restart(&driver->outputs, driver->method);
  etf_warm_up(driver, model);
  log_tensors(s);
  etf_set_skip_runs(driver->recorder, job->recording.skip_runs);
  for (etf_progress loop = {"warm-up", job->recording.skip_runs}; etf_progress_next(&loop);)
    etf_pass(driver, model, ETF_PASS_PLAIN);
  etf_progress loop = {"run", runs_of_round(s)};
  etf_progress_limit(&loop, s->part_seconds / (double)s->round_count);
  driver->generations = (etf_detail_turn){0};
  if (job->recording.keep_last && job->recording.profile_every)
    run_to_end_on_detail(s, model, &loop);
  else
    while (etf_progress_next(&loop))
      etf_pass(driver, model, ETF_PASS_PLAIN);
  etf_peak_watch_note(&s->peak, ETF_AFTER_RUNNING);
  etf_output_watch_finish(&driver->outputs, runtime, model, driver->recorder);
  runtime->unload(model);
}

static void record_part_with_etdumpgen(session *s) {
  // ETDumpGen cannot be turned off, so another instance of the model warms the machine up.
  if (s->job->work.warmup.count) {
    etf_loaded_model *untraced = runtime->load(s->driver.method, NULL);
    etf_warm_up(&s->driver, untraced);
    runtime->unload(untraced);
  }
  etf_loaded_model *model = runtime->load(s->driver.method, s->tracer);
  log_tensors(s);
  etf_progress loop = {"run", s->job->runs.count};
  for (etf_progress_limit(&loop, s->part_seconds); etf_progress_next(&loop);)
    etf_pass(&s->driver, model, ETF_PASS_PLAIN);
  runtime->unload(model);
}

static void store_peaks(const etf_thread_counts *threads, etf_recorder *recorder) {
  for (size_t i = 0; i < ETF_MAX(threads->count, 1); i++) {
    const etf_peaks_tag peaks =
        etf_measure_peaks(threads->count ? threads->items[i] : (uint32_t)runtime->thread_count());
    if (!etf_log_add_to_preamble(recorder, ETF_TAG_PEAKS, &peaks, sizeof peaks))
      etf_die("the log has no room for the peaks; raise --memory-limit");
  }
}

static void open_etfast(session *s) {
  const etf_recording *recording = &s->job->recording;
  // A bad model or input must not leave a file behind that blocks the next try.
  for (size_t i = 0; (recording->log_path || recording->drain_path) && i < s->plan.methods.count;
       i++)
    runtime->unload(runtime->load(&s->plan.methods.items[i], NULL));
  s->tracer = runtime->open_tracer(ETF_TRACER_ETFAST, recording);
  etf_recorder *recorder = s->driver.recorder = runtime->recorder_of(s->tracer);
  etf_status status = etf_recorder_status(recorder);
  if (status == ETF_OK) {
    etf_store_run_context(&s->driver, &s->plan, recording);
    if (s->job->measures_peaks)
      store_peaks(&s->job->work.threads, recorder);
    etf_peak_watch_open(&s->peak, recorder, s->job->compares || s->job->measures_peaks);
    s->driver.peak = &s->peak;
    status = etf_recording_apply(recording, recorder, 1e9);
    etf_checkpoints_begin(s->job->tensors_path ? NULL : recorder,
                          !recording->keep_last && !recording->slower_than_ns);
  }
  if (status != ETF_OK) {
    etf_error error;
    etf_recording_explain(recording, status, &error);
    etf_die("%s", error.message);
  }
}

static void finish_recording(session *s) {
  const char *drain_path = s->job->recording.drain_path;
  if (drain_path) {
    const etf_status status = etf_recorder_close(s->driver.recorder);
    if (status != ETF_OK)
      etf_die("cannot drain to %s: %s", drain_path,
              status == ETF_ERROR_IO ? strerror(errno) : etf_status_message(status));
  } else if (s->driver.recorder) {
    etf_hand_over_log(s->driver.recorder);
  } else {
    size_t size_bytes;
    void *dump = runtime->take_dump(s->tracer, &size_bytes);
    if (!dump)
      etf_die("ETDumpGen cannot write its dump; lower --runs");
    etf_hand_over_dump(dump, size_bytes);
    free(dump);
  }
}

static void record(session *s) {
  s->driver.passes = s->driver.overruns = 0;
  if (s->job->tracer == ETF_TRACER_ETFAST)
    open_etfast(s);
  else
    s->tracer = runtime->open_tracer(ETF_TRACER_ETDUMPGEN, NULL);
  s->round_count = count_rounds(s->job);
  uint64_t end_ns = etf_monotonic_ns() + (uint64_t)(1e9 * s->job->seconds);
  for (size_t i = 0; i < s->part_count * s->round_count && !(i && etf_progress_was_interrupted());
       i++) {
    if (s->job->has_default_time && i && i % s->part_count == 0 && etf_monotonic_ns() > end_ns)
      break;
    const uint64_t wait_ns = i ? s->job->work.cool_down_ns : 0;
    etf_progress_cool_down(wait_ns);
    end_ns += wait_ns;
    const char *label = begin_part(s, i % s->part_count);
    s->round = i / s->part_count;
    if (s->driver.recorder)
      record_part_with_etfast(s, label);
    else
      record_part_with_etdumpgen(s);
  }
  if (s->tensors.path)
    require_written(&s->tensors, etf_file_sink_close(&s->tensors.file));
  etf_checkpoints_begin(NULL, false);
  finish_recording(s);
  if (!s->driver.passes && s->driver.warm_up_us.count && !s->job->recording.drain_path)
    etf_hand_over_warm_up(&s->driver);
  if (s->job->has_default_time && !etf_progress_was_interrupted() &&
      s->driver.passes < s->job->runs.count * s->part_count)
    etf_warn("the runs ended after %g s; --runs N or --seconds N allows more", s->job->seconds);
  runtime->close_tracer(s->tracer);
}

static int run(void *parsed, const etf_arguments *arguments) {
  etf_run_job *job = parsed;
  etf_run_job_settle(job, arguments);
  job->work.input_files = etf_read_input_files(job->work.inputs);
  etf_pin_threads(&job->work);
  runtime->start(job->work.is_verbose);
  session s = {job, .driver = {runtime, &job->work}};
  etf_run_plan_open(&s.plan, job->path, &job->work);
  etf_load_kernels(runtime, &job->work, &s.plan, 1, all_words);
  etf_run_plan_advise(&s.plan, &job->work);
  s.part_count = s.plan.methods.count * (job->work.threads.count ? job->work.threads.count : 1);
  if (s.part_count > 1 && job->recording.keep_last)
    etf_die("--keep-last would keep only the last method or count of threads; run one at a time");
  s.part_seconds = job->seconds / (double)s.part_count / (job->compares ? 2 : 1);
  etf_progress_catch_interrupt(false);
  if (job->compares)
    time_parts(&s, etf_compare_tracers);
  if (job->tracer == ETF_TRACER_NONE)
    time_parts(&s, etf_time_without_tracer);
  else
    record(&s);
  if (s.driver.overruns)
    etf_warn("%s of %s runs took longer than the interval", ETF_GROUPED(s.driver.overruns),
             ETF_GROUPED(s.driver.passes));
  free(s.driver.warm_up_us.items);
  etf_run_plan_close(&s.plan);
  return ETF_EXIT_OK;
}

static int run_trial(void *parsed, const etf_arguments *arguments) {
  etf_make_trial(runtime, parsed, arguments->operands, strtoul(all_words[1], NULL, 10), all_words);
  return ETF_EXIT_OK;
}

int etf_runner_main(const etf_runtime *given_runtime, int count, char **words) {
  if (count < 2)
    etf_die("etfast-run is started by `etfast run` and `etfast diff`");
  if (count == 3 && strcmp(words[1], "serve") == 0)
    return etf_serve(words[2]);
  const bool is_trial = strcmp(words[1], "run") != 0;
  etf_command command = is_trial ? etf_trial_command : etf_run_job_command;
  command.run = is_trial ? run_trial : run;
  etf_hand_over_begin();
  runtime = given_runtime;
  all_words = words;
  return etf_command_main(&command, count - 1, words + 1);
}
