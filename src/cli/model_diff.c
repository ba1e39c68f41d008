// etfast diff, of two models.
#include "cli/commands.h"

#include "cli/gate.h"
#include "diff/schedule.h"
#include "launch/remote.h"
#include "launch/runner.h"
#include "measure/trial.h"
#include "os/system.h"
#include "terminal/progress.h"

#include <signal.h>
#include <stdlib.h>

typedef struct model_diff_flags {
  etf_gate_flags gate;
  etf_trial_job trial;
  etf_paths etrecords;
  const char *dump_paths[2];
  double seconds;
} model_diff_flags;

static etf_runner_end add_trial(etf_comparison *comparison, const etf_arguments *arguments,
                                size_t number) {
  char word[24];
  snprintf(word, sizeof word, "%zu", number);
  etf_printer recordings = {0};
  const etf_runner_end end =
      etf_launch_runner(&etf_trial_command, word, arguments,
                        (const etf_model *[]){comparison->sources[0].files.models,
                                              comparison->sources[1].files.models},
                        &recordings);
  etf_text rest = etf_printed(&recordings);
  etf_error error;
  for (size_t side = 0; end == ETF_RUNNER_FINISHED && side < 2; side++)
    etf_require(
        etf_trace_add_recording(comparison->sources[side].trace, etf_take_recording(&rest), &error),
        &error);
  free(recordings.bytes.items);
  return end;
}

static void show_progress(const etf_comparison *comparison, size_t begun) {
  const etf_change *latency = &comparison->diff.latency;
  char text[100];
  snprintf(text, sizeof text,
           latency->verdict && !isnan(latency->low_percent)
               ? "process %zu; so far %+.1f%% to %+.1f%%"
               : "process %zu",
           begun, latency->low_percent, latency->high_percent);
  etf_progress_show(text);
}

// False if the device has failed. The processes that were finished still count.
static bool measure(etf_comparison *comparison, const model_diff_flags *flags,
                    const etf_arguments *arguments) {
  const etf_report_options options = etf_gate_report_options(&flags->gate);
  uint64_t start_ns = etf_monotonic_ns();
  etf_runner_end end = ETF_RUNNER_FINISHED;
  etf_schedule schedule = {flags->gate.limits.latency_percent, flags->seconds};
  while (!comparison->diff.evidence.ending && !schedule.is_interrupted) {
    for (size_t i = 0; i < 2 && !schedule.is_interrupted; i++) {
      const uint64_t before_ns = etf_monotonic_ns();
      etf_progress_cool_down(schedule.trials ? flags->trial.work.cool_down_ns : 0);
      start_ns += etf_monotonic_ns() - before_ns;
      show_progress(comparison, schedule.trials + 1);
      end = etf_progress_was_interrupted() ? ETF_RUNNER_INTERRUPTED
                                           : add_trial(comparison, arguments, schedule.trials);
      const bool is_whole = end == ETF_RUNNER_FINISHED;
      schedule.trials += is_whole;
      schedule.is_interrupted = !is_whole || etf_progress_was_interrupted();
    }
    etf_progress_show("");
    schedule.seconds = (double)(etf_monotonic_ns() - start_ns) / 1e9;
    etf_evidence evidence;
    if (!etf_schedule_look(&schedule, &evidence))
      continue;
    evidence.compares_all_methods = !flags->trial.work.methods.count;
    etf_comparison_build(comparison, &options, evidence);
    comparison->diff.evidence.ending = etf_schedule_ending(&schedule, &comparison->diff);
  }
  return end != ETF_RUNNER_FAILED;
}

// The next step is to see where the second model's time goes, with the same inputs and threads.
static int show(const model_diff_flags *flags, const etf_arguments *arguments, etf_diff *diff) {
  etf_next_command next = {0};
  etf_next_add_word(&next, "run");
  etf_next_add_path(&next, arguments->operands[1]);
  const etf_paths own_data = flags->trial.data_after;
  for (size_t i = 0; i < own_data.count; i++) {
    etf_next_add_word(&next, "--data");
    etf_next_add_path(&next, own_data.items[i]);
  }
  for (size_t i = 0; i < arguments->given_count; i++)
    for (const etf_option *option = etf_workload_options; option->flag; option++)
      if (arguments->given[i].option == option &&
          !(own_data.count && strcmp(option->flag, "--data") == 0))
        etf_next_add_option(&next, &arguments->given[i]);
  return etf_gate_judge(&flags->gate, diff, &next);
}

static int run(void *parsed, const etf_arguments *arguments) {
  model_diff_flags *flags = parsed;
  flags->gate.is_verbose = flags->trial.work.is_verbose;
  if (flags->gate.by && !flags->etrecords.count)
    etf_die("a model does not know its layers; pass each one's ETRecord, with --etrecord");
  etf_comparison comparison = {0};
  const etf_source_flags both = {.models = {arguments->operands, 2}, .etrecords = flags->etrecords};
  for (size_t side = 0; side < 2; side++) {
    etf_source *source = &comparison.sources[side];
    const etf_source_flags own = etf_flags_of_side(&both, side);
    etf_source_open(source, &own, NULL, 0);
    snprintf(source->title, sizeof source->title, "%.255s",
             etf_file_title(arguments->operands[side]));
    if (!(source->trace = calloc(1, sizeof *source->trace)))
      etf_die("out of memory");
  }
  etf_progress_catch_interrupt(true);
  // The time that it takes to send the models is not time spent measuring.
  for (size_t side = 0; flags->trial.work.device && side < 2; side++)
    etf_remote_path(flags->trial.work.device, arguments->operands[side]);
  const bool has_failed = !measure(&comparison, flags, arguments);
  const bool has_diff = comparison.diff.evidence.ending;
  etf_error error;
  for (size_t side = 0; has_diff && side < 2; side++)
    if (flags->dump_paths[side])
      etf_require(etf_output_trace(flags->dump_paths[side], comparison.sources[side].trace,
                                   &(etf_rewrite){0}, &error),
                  &error);
  const int status = has_diff ? show(flags, arguments, &comparison.diff) : ETF_EXIT_OK;
  etf_comparison_close(&comparison);
  if (has_failed)
    return ETF_EXIT_BAD_INPUT;
  return !has_diff || etf_progress_was_interrupted() ? 128 + SIGINT : status;
}

#define FIELD(name) offsetof(model_diff_flags, name)

static const etf_option options[] = {
    {"--seconds", "N", "give up on a clear answer after this long (default 60)", &etf_seconds_type,
     FIELD(seconds)},
    {"--etrecord", "FILE", "for --by, a model's ETRecord; give one for each model",
     &etf_input_files_type, FIELD(etrecords)},
    {"--save-before", "FILE", "save the first model's dump", &etf_output_file_type,
     FIELD(dump_paths[0]), .topic = ETF_TOPIC_RUNNING},
    {"--save-after", "FILE", "save the second model's dump", &etf_output_file_type,
     FIELD(dump_paths[1]), .topic = ETF_TOPIC_RUNNING},
    {0}};

const etf_command etf_model_diff_command = {
    .name = "diff",
    .summary = "With two models, it measures both itself",
    .operands = "BEFORE.pte AFTER.pte",
    .details =
        "The models take turns within a process, and fresh processes are started until the answer "
        "is clear or the time is up. The change in latency comes with a confidence interval.",
    .examples = "  etfast diff main.pte branch.pte --fail-above 5 --format markdown\n"
                "  etfast diff fp32.pte int8.pte --threads 1 --by module \\\n"
                "    --etrecord fp32.etrecord --etrecord int8.etrecord\n",
    .groups = {{etf_gate_options, FIELD(gate)},
               {etf_trial_options, FIELD(trial)},
               {options},
               {etf_workload_options, FIELD(trial.work)}},
    ETF_DEFAULT_FLAGS(model_diff_flags, .gate.limits = ETF_NO_LIMITS, .seconds = 60),
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
