// The flags that say what `etfast run` measures, their defaults, and which go together.
#include "measure/run_job.h"

#include <string.h>

#define FIELD(name) offsetof(etf_run_job, name)

const etf_option etf_run_options[] = {
    {"--runs", "N", "runs to record (default: 50 runs or 6 generations, within a minute)",
     &etf_optional_count_type, FIELD(runs)},
    {"--seconds", "N", "end the runs after this long; without --runs, go on until then",
     &etf_seconds_type, FIELD(seconds), .topic = ETF_TOPIC_RUNNING},
    {"--tracer", "NAME", "etfast (default), etdumpgen or none",
     ETF_CHOICE_TYPE("etfast|etdumpgen|none"), FIELD(tracer), .topic = ETF_TOPIC_RUNNING},
    {"--compare", NULL, "first print the latency under all three tracers, interleaved",
     &etf_switch_type, FIELD(compares), .topic = ETF_TOPIC_RUNNING},
    {"--peaks", NULL, "measure the machine's peaks, and show how near operators come",
     &etf_switch_type, FIELD(measures_peaks), .topic = ETF_TOPIC_WORK},
    {"--tensors", "FILE", "log operators' outputs, and save their bytes to FILE",
     &etf_output_file_type, FIELD(tensors_path), .topic = ETF_TOPIC_TENSORS},
    {0}};

const etf_command etf_run_job_command = {
    .name = "run",
    .operands = "MODEL.pte",
    .groups = {{etf_run_options},
               {etf_workload_options, FIELD(work)},
               {etf_recording_options, FIELD(recording)}},
    ETF_DEFAULT_FLAGS(etf_run_job, .recording.orders_clock = true),
    .min_operands = 1,
    .max_operands = 1};

static void refuse_what_the_tracer_lacks(const etf_run_job *job, const etf_arguments *arguments) {
  if (job->tracer == ETF_TRACER_NONE && job->tensors_path)
    etf_die("--tracer none records nothing, so it cannot go with --tensors");
  if (job->measures_peaks)
    etf_die("--peaks needs --tracer etfast");
  for (size_t i = 0; i < arguments->given_count; i++) {
    const etf_option *option = arguments->given[i].option;
    const bool is_for_recording = option->variable != NULL;
    const bool is_etdumpgens_way =
        strcmp(option->flag, "--profile-every") == 0 && job->recording.profile_every == 1;
    if (is_for_recording && !is_etdumpgens_way)
      etf_die("%s needs --tracer etfast", option->flag);
  }
}

static uint64_t default_runs(const etf_run_job *job) {
  if (job->tensors_path)
    return 1;
  if (job->seconds > 0)
    return UINT64_MAX;
  return etf_generates(&job->work) ? 6 : 50;
}

void etf_run_job_settle(etf_run_job *job, const etf_arguments *arguments) {
  etf_recording *recording = &job->recording;
  job->path = arguments->operands[0];
  // A model with state is then seen from its first call on.
  job->work.warmup.is_given |= job->tensors_path != NULL;
  job->work.shows_inner_values = job->tensors_path != NULL;
  etf_workload_settle(&job->work);
  if (job->tracer != ETF_TRACER_ETFAST)
    refuse_what_the_tracer_lacks(job, arguments);
  etf_error error;
  etf_require(etf_recording_check(recording, &error), &error);
  const bool needs_every_run =
      etf_recording_needs_every_run(recording) || job->tensors_path || recording->keep_last == 1;
  if (!recording->profile_every && recording->overhead_percent == 0)
    recording->profile_every = needs_every_run ? 1 : 2;
  if (!job->runs.is_given)
    job->runs.count = default_runs(job);
  job->has_default_time = !job->runs.is_given && job->seconds == 0;
  if (job->has_default_time)
    job->seconds = etf_default_seconds();
  if (!job->runs.count)
    etf_die("--runs takes a whole number from 1 up");
  if (job->work.device && (recording->log_path || recording->drain_path))
    etf_die("--log and --drain cannot go with --device, which sends the runs here as they finish");
  if (recording->skip_runs && etf_generates(&job->work))
    etf_die("--skip would cut a generation; use --warmup");
  if (job->work.threads.count > 1 && job->tracer == ETF_TRACER_ETDUMPGEN)
    etf_die("ETDumpGen cannot keep counts of threads apart; give --threads one count");
  if (recording->skip_runs >= job->runs.count)
    etf_die("--skip leaves none of the runs; raise --runs");
  const bool has_filter = recording->capture_operators ||
                          recording->capture_instructions.is_given ||
                          recording->capture_runs.is_given;
  if (has_filter && !job->tensors_path)
    etf_die("the --capture options choose among tensors, so they need --tensors FILE");
}
