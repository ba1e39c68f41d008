// The two models take turns run by run, so that both meet the machine in the same states: first
// with detail, for the operators, and then with no tracer, for the latency.
#include "measure/trial.h"

#include "format/bytes.h"
#include "format/tags.h"
#include "measure/cores.h"
#include "measure/hand_over.h"
#include "measure/output_change.h"
#include "measure/passes.h"
#include "measure/run_plan.h"
#include "os/system.h"
#include "record/tagged.h"

#include <etfast/host.h>
#include <math.h>

const etf_option etf_trial_options[] = {
    {"--runs", "N", "timed runs of each model in each process (default: fewer for a slow model)",
     &etf_optional_count_type, offsetof(etf_trial_job, runs), .topic = ETF_TOPIC_RUNNING},
    {"--data-after", "FILE.ptd", "the second model's weights, if they are not those of --data",
     &etf_input_files_type, offsetof(etf_trial_job, data_after), .topic = ETF_TOPIC_INPUTS},
    {0}};

const etf_command etf_trial_command = {
    .name = "diff",
    .operands = "BEFORE.pte AFTER.pte",
    .groups = {{etf_trial_options}, {etf_workload_options, offsetof(etf_trial_job, work)}},
    ETF_DEFAULT_FLAGS(etf_trial_job, .runs.count = 0),
    .min_operands = 2,
    .max_operands = 2};

static void make_pass(etf_driver drivers[2], size_t side, etf_loaded_model *model,
                      etf_pass_kind kind) {
  drivers[side].next_start_ns = drivers[1 - side].next_start_ns;
  etf_pass(&drivers[side], model, kind);
}

typedef struct turns {
  etf_driver *drivers;
  etf_loaded_model *models[2];
  size_t first;
  const etf_program *reference; // The first model, in the one trial that compares the outputs.
} turns;

// It makes `least` rounds, and then up to `most` for as long as `seconds` last. Returns the time
// that they took.
static double take_turns(const turns *both, etf_pass_kind kind, uint64_t least, uint64_t most,
                         double seconds) {
  const uint64_t start_ns = etf_monotonic_ns();
  double elapsed = 0;
  for (uint64_t round = 0; round < least || (round < most && elapsed < seconds); round++) {
    for (size_t turn = 0; turn < 2; turn++)
      make_pass(both->drivers, turn ^ both->first, both->models[turn ^ both->first], kind);
    elapsed = (double)(etf_monotonic_ns() - start_ns) / 1e9;
  }
  return elapsed;
}

// What differs between processes is most of the noise, so many short ones beat a few long ones. A
// slow model gets just one round with detail, which also warms it up, and one without.
static void measure_method(const turns *both, const etf_trial_job *job) {
  const etf_optional_count warmup = job->work.warmup;
  const bool generates = both->drivers->method->prompt_tokens;
  take_turns(both, ETF_PASS_WARM_UP, warmup.is_given && warmup.count, 0, 0);
  const double round_seconds = take_turns(both, ETF_PASS_DETAILED, 1, 0, 0);
  const etf_output_change_tags changes =
      both->reference ? etf_compare_outputs(both->drivers, both->models, both->reference->id)
                      : (etf_output_change_tags){0};
  const uint64_t affordable = (uint64_t)fmin(0.5 / round_seconds, 1e6);
  take_turns(both, ETF_PASS_DETAILED, ETF_MIN(generates ? 0 : 2, affordable),
             ETF_MIN(29, affordable), 0.05);
  take_turns(both, ETF_PASS_WARM_UP,
             warmup.is_given ? warmup.count : ETF_MIN(warmup.count, affordable), 0, 0);
  if (job->runs.is_given)
    take_turns(both, ETF_PASS_LATENCY_ONLY, job->runs.count, 0, 0);
  else
    take_turns(both, ETF_PASS_LATENCY_ONLY, ETF_MIN(generates ? 2 : 7, 1 + 2 * affordable), 500,
               0.2);
  for (size_t i = 0; i < changes.count; i++)
    etf_log_add_tagged(both->drivers[1].recorder, ETF_TAG_OUTPUT_CHANGE, &changes.items[i],
                       sizeof *changes.items);
  free(changes.items);
}

static void measure(const etf_runtime *runtime, const etf_trial_job *job,
                    const etf_run_plan plans[2], size_t number) {
  const size_t first = number % 2;
  const etf_workload *work = &job->work;
  if (work->threads.count)
    etf_use_threads(runtime, work->threads.items[0]);
  etf_tracer *tracers[2];
  etf_driver drivers[2];
  for (size_t side = 0; side < 2; side++) {
    tracers[side] = runtime->open_tracer(ETF_TRACER_ETFAST, NULL);
    drivers[side] = (etf_driver){runtime, work, .recorder = runtime->recorder_of(tracers[side])};
    etf_store_run_context(&drivers[side], &plans[side], &(etf_recording){.orders_clock = true});
    etf_set_ordered_clock(drivers[side].recorder, true);
  }
  for (size_t i = 0; i < plans->methods.count; i++) {
    turns both = {drivers, .first = first, .reference = number ? NULL : &plans->program};
    for (size_t turn = 0; turn < 2; turn++) {
      const size_t side = turn ^ first;
      drivers[side].method = &plans[side].methods.items[i];
      both.models[side] = runtime->load(drivers[side].method, tracers[side]);
      etf_forget_sizes(&drivers[side]);
      etf_output_watch_restart(&drivers[side].outputs, number ? NULL : drivers[side].method);
    }
    measure_method(&both, job);
    for (size_t side = 0; side < 2; side++) {
      etf_output_watch_finish(&drivers[side].outputs, runtime, both.models[side],
                              drivers[side].recorder);
      runtime->unload(both.models[side]);
    }
  }
  for (size_t side = 0; side < 2; side++) {
    etf_log_add_tagged(drivers[side].recorder, ETF_TAG_TRIAL_END, &(uint32_t){first != 0},
                       sizeof(uint32_t));
    etf_hand_over_log(drivers[side].recorder);
    runtime->close_tracer(tracers[side]);
  }
}

void etf_make_trial(const etf_runtime *runtime, etf_trial_job *job, const char *const *paths,
                    size_t number, char **words) {
  etf_workload_settle(&job->work);
  job->work.adds_other_methods = !job->work.methods.count && !job->work.takes_all_methods;
  if (job->work.threads.count > 1)
    etf_die("a diff takes one count of threads; `etfast run` compares several");
  if (job->runs.is_given && !job->runs.count)
    etf_die("--runs takes a whole number from 1 up");
  job->work.input_files = etf_read_input_files(job->work.inputs);
  etf_pin_threads(&job->work);
  runtime->start(job->work.is_verbose);
  etf_run_plan plans[2];
  for (size_t side = 0; side < 2; side++) {
    etf_workload own = job->work;
    own.data = side && job->data_after.count ? job->data_after : own.data;
    own.side = (uint32_t)side;
    etf_run_plan_open(&plans[side], paths[side], &own);
  }
  etf_load_kernels(runtime, &job->work, plans, 2, words);
  etf_match_plans(plans, number == 0);
  if (number == 0)
    etf_run_plan_advise(&plans[1], &job->work);
  measure(runtime, job, plans, number);
  etf_run_plan_close(&plans[0]);
  etf_run_plan_close(&plans[1]);
}
