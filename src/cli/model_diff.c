// Where a model's weights land in memory moves its latency by a few percent for as long as the
// process lives. So each observation is a fresh process, and they come in pairs with the order
// swapped.
#include "cli/model_diff.h"

#include "diff/verdicts.h"
#include "events/rewrite.h"
#include "measure/kernel_libraries.h"
#include "measure/plan_matching.h"
#include "measure/trial.h"
#include "os/system.h"
#include "stats/intervals.h"
#include "terminal/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const etf_runtime *runtime;
static char **all_words;

static FILE *start_trial(size_t first, pid_t *child) {
  int ends[2];
  char *self = etf_system_program_path();
  setenv(ETF_TRIAL_VARIABLE, first ? "1" : "0", 1);
  if (!self || pipe(ends) != 0 || (*child = fork()) < 0)
    etf_die("cannot start a process: %s", strerror(errno));
  if (*child == 0) {
    close(ends[0]);
    dup2(ends[1], ETF_TRIAL_FILE);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execv(self, all_words);
    _exit(127);
  }
  free(self);
  close(ends[1]);
  return fdopen(ends[0], "rb");
}

// False if Ctrl-C ended it.
static bool add_trial(etf_comparison *comparison, size_t first) {
  pid_t child;
  FILE *file = start_trial(first, &child);
  uint8_t *dumps[2] = {0};
  uint64_t sizes[2] = {0};
  bool is_whole = file != NULL;
  for (size_t i = 0; is_whole && i < 2; i++)
    is_whole = fread(&sizes[i], sizeof sizes[i], 1, file) == 1 && sizes[i] <= UINT32_MAX &&
               (dumps[i] = malloc((size_t)sizes[i])) &&
               fread(dumps[i], 1, (size_t)sizes[i], file) == sizes[i];
  if (file)
    fclose(file);
  int status = 0;
  waitpid(child, &status, 0);
  etf_error error;
  for (size_t i = 0; i < 2; i++)
    if (is_whole)
      etf_require(
          etf_trace_add_recording(comparison->sources[i].trace, dumps[i], (size_t)sizes[i], &error),
          &error);
    else
      free(dumps[i]);
  if (is_whole || etf_progress_was_interrupted())
    return is_whole;
  if (WIFSIGNALED(status))
    etf_die("the process that ran the models died: %s", strsignal(WTERMSIG(status)));
  etf_die("the models could not be compared; `etfast run` tries each alone");
}

// With a limit: some group is surely above it, or all are surely below. Without: each interval is
// narrow enough to tell a change that matters from none.
static bool is_clear(const etf_diff *diff, double limit_percent) {
  bool all_are = true;
  for (size_t i = 0; i < diff->gated.count; i++) {
    const etf_change *one = &diff->gated.items[i];
    const double margin = fmax(ETF_MIN_CHANGE_PERCENT, fabs(one->change_percent) / 2);
    if (isnan(one->low_percent))
      continue;
    if (one->low_percent > limit_percent)
      return true;
    all_are &= isnan(limit_percent) ? one->high_percent - one->change_percent <= margin
                                    : one->high_percent <= limit_percent;
  }
  return all_are;
}

static void show_progress(const etf_comparison *comparison, size_t begun) {
  const etf_change *latency = &comparison->diff.latency;
  char text[100];
  snprintf(text, sizeof text,
           latency->verdict ? "process %zu; so far %+.1f%% to %+.1f%%" : "process %zu", begun,
           latency->low_percent, latency->high_percent);
  etf_progress_show(text);
}

static void measure(etf_comparison *comparison, const etf_model_diff_job *job) {
  const etf_report_options options = etf_gate_report_options(&job->gate);
  const uint64_t start_ns = etf_monotonic_ns();
  // A gate wants its answer soon. Who has none wants to see the operators, which takes more.
  const size_t first_look = isnan(job->gate.limit_percent) ? 8 : 4;
  etf_evidence evidence = {ETF_OF_PROCESSES};
  for (size_t count = 0, looks = 0; !evidence.ending;) {
    for (size_t first = 0; first < 2 && !etf_progress_was_interrupted(); first++) {
      show_progress(comparison, count + 1);
      count += add_trial(comparison, first);
    }
    etf_progress_show("");
    evidence.seconds = (double)(etf_monotonic_ns() - start_ns) / 1e9;
    const bool is_late = evidence.seconds * (double)(count + 2) > job->seconds * (double)count;
    if (count < first_look && etf_progress_was_interrupted())
      return;
    if (count < first_look && !is_late)
      continue;
    evidence.level = etf_level_of_look(++looks);
    etf_comparison_build(comparison, &options, evidence);
    if (is_clear(&comparison->diff, job->gate.limit_percent))
      evidence.ending = ETF_CLEAR;
    else if (etf_progress_was_interrupted())
      evidence.ending = ETF_INTERRUPTED;
    else if (is_late)
      evidence.ending = ETF_OUT_OF_TIME;
  }
  comparison->diff.evidence = evidence;
}

static void save_dump(const etf_trace *trace, const char *path) {
  etf_error error;
  etf_output_open(path);
  const etf_stream stream = etf_output_stream();
  etf_require(etf_rewrite_trace(trace, &(etf_rewrite){0}, &stream, &error), &error);
  etf_output_close();
}

static int compare(const etf_model_diff_job *job, const etf_arguments *arguments) {
  etf_comparison comparison = {0};
  const etf_source_flags flags = {.models = {arguments->operands, 2}, .etrecords = job->etrecords};
  for (size_t side = 0; side < 2; side++) {
    etf_source *source = &comparison.sources[side];
    const etf_source_flags own = etf_flags_of_side(&flags, side);
    etf_source_open(source, &own, NULL, 0);
    snprintf(source->title, sizeof source->title, "%.255s",
             etf_file_title(arguments->operands[side]));
    if (!(source->trace = calloc(1, sizeof *source->trace)))
      etf_die("out of memory");
  }
  etf_progress_catch_interrupt();
  measure(&comparison, job);
  int status = ETF_EXIT_OK;
  for (size_t side = 0; comparison.diff.evidence.ending && side < 2; side++)
    if (job->dump_paths[side])
      save_dump(comparison.sources[side].trace, job->dump_paths[side]);
  if (comparison.diff.evidence.ending)
    status = etf_gate_judge(&job->gate, &comparison);
  etf_comparison_close(&comparison);
  return etf_progress_was_interrupted() ? 128 + SIGINT : status;
}

static void settle(etf_model_diff_job *job) {
  etf_workload_settle(&job->work);
  if (job->work.threads.count > 1)
    etf_die("a diff takes one count of threads; `etfast run` compares several");
  if (job->runs.is_given && !job->runs.count)
    etf_die("--runs takes a whole number from 1 up");
  if (job->gate.by && !job->etrecords.count)
    etf_die("a model does not know its layers; pass each one's ETRecord, with --etrecord");
}

static int run(void *parsed, const etf_arguments *arguments) {
  etf_model_diff_job *job = parsed;
  const char *first = getenv(ETF_TRIAL_VARIABLE);
  settle(job);
  runtime->start(job->work.is_verbose);
  etf_run_plan plans[2];
  for (size_t side = 0; side < 2; side++) {
    etf_workload own = job->work;
    own.data = side && job->data_after.count ? job->data_after : own.data;
    etf_run_plan_open(&plans[side], arguments->operands[side], &own);
  }
  etf_load_kernels(runtime, &job->work, plans, 2, all_words);
  etf_match_plans(plans, !first);
  int status = ETF_EXIT_OK;
  if (first) {
    etf_make_trial(runtime, job, plans, *first == '1');
  } else {
    etf_run_plan_advise(&plans[1], &job->work);
    status = compare(job, arguments);
  }
  etf_run_plan_close(&plans[0]);
  etf_run_plan_close(&plans[1]);
  return status;
}

int etf_model_diff_main(const etf_runtime *given_runtime, int count, char **words) {
  etf_command command = etf_model_diff_description;
  command.run = run;
  runtime = given_runtime;
  all_words = words;
  return etf_command_main(&command, count - 1, words + 1);
}
