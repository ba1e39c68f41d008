// Runs with detail on the traced model, and the others on its twin.
#include "cli/twin.h"

#include "format/bytes.h"
#include "format/tags.h"

#include <etfast/control.h>

// The twin logs no tensors, and a ring might hold only its runs.
bool etf_needs_twin(const etf_run_job *job) {
  const etf_recording *recording = &job->recording;
  return job->model.is_delegated && recording->profile_every > 1 && !job->tensors_path &&
         !recording->keep_last && job->runs.count - recording->skip_runs > 1;
}

// The two compete for the caches, so they take turns in phases, and each phase starts with a run
// that is not recorded.
void etf_run_with_twin(const etf_runtime *runtime, const etf_run_job *job, etf_loaded_model *model,
                       etf_recorder *recorder) {
  enum { DETAILED_RUNS_IN_PHASE = 16 };
  etf_loaded_model *twin = runtime->load(&job->model, NULL);
  etf_run_repeatedly(runtime, twin, "warm-up", job->warmup);
  etf_run_repeatedly(runtime, model, "warm-up", job->recording.skip_runs);
  const uint64_t every = job->recording.profile_every,
                 runs = job->runs.count - job->recording.skip_runs;
  // The footer keeps the user's number.
  recorder->profile_every = 1;
  uint64_t round_end = 0, detail_end = 0;
  for (etf_progress loop = {"run", runs}; etf_progress_next(&loop);) {
    const uint64_t run = loop.begun - 1;
    if (run == round_end) {
      round_end += ETF_MIN(runs - run, DETAILED_RUNS_IN_PHASE * every);
      detail_end = run + (round_end - run + every - 1) / every;
      recorder->host.run_flags &= (uint8_t)~ETF_RUN_UNTRACED;
      etf_set_enabled(recorder, false);
      if (job->warmup || run)
        runtime->run(model);
      etf_set_enabled(recorder, true);
    } else if (run == detail_end) {
      recorder->host.run_flags |= ETF_RUN_UNTRACED;
      runtime->run(twin);
    }
    if (run < detail_end)
      runtime->run(model);
    else
      runtime->time(twin, recorder);
  }
  runtime->unload(twin);
  runtime->unload(model);
}
