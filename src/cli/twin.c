// Runs with detail on the traced model, and the others on its twin.
#include "cli/twin.h"

#include "format/bytes.h"
#include "os/system.h"

// The twin logs no tensors, and a ring might hold only its runs.
bool etf_needs_twin(const etf_run_job *job, const etf_method_plan *method) {
  const etf_recording *recording = &job->recording;
  return method->is_delegated && recording->profile_every > 1 && !job->tensors_path &&
         !recording->keep_last && job->runs.count - recording->skip_runs > 1;
}

static uint64_t time_left_ns(const etf_progress *loop, uint64_t now_ns) {
  return loop->deadline_ns ? ETF_MAX(loop->deadline_ns, now_ns) - now_ns : UINT64_MAX;
}

// The two compete for the caches, and a large cache takes some ten passes to change hands. A model
// that is too slow for that many hardly fits in it. A generation is many runs by itself.
static void refill_caches(etf_driver *driver, etf_loaded_model *model, const etf_progress *loop) {
  enum { MOST_PASSES = 12, MOST_NS = 100000000, SHARE_OF_TIME_LEFT = 4 };
  const uint64_t now_ns = etf_monotonic_ns(),
                 share_ns = time_left_ns(loop, now_ns) / SHARE_OF_TIME_LEFT,
                 deadline_ns = now_ns + ETF_MIN(share_ns, (uint64_t)MOST_NS);
  int passes_left = driver->method->prompt_tokens ? 1 : MOST_PASSES;
  do
    etf_pass(driver, model, ETF_PASS_WARM_UP);
  while (--passes_left && etf_monotonic_ns() < deadline_ns);
}

static uint64_t run_phase(etf_driver *driver, etf_loaded_model *model, etf_pass_kind kind,
                          etf_progress *loop, etf_progress limit) {
  if (driver->work->warmup.count || loop->begun)
    refill_caches(driver, model, loop);
  uint64_t made = 0;
  for (; made < limit.count &&
         !(made && limit.deadline_ns && etf_monotonic_ns() >= limit.deadline_ns) &&
         etf_progress_next(loop);
       made++)
    etf_pass(driver, model, kind);
  return made;
}

static etf_loaded_model *load_twin(etf_driver *driver, etf_progress *loop) {
  const uint64_t start_ns = etf_monotonic_ns();
  etf_loaded_model *twin = driver->runtime->load(driver->method, NULL);
  etf_warm_up(driver, twin);
  if (loop->deadline_ns)
    loop->deadline_ns += etf_monotonic_ns() - start_ns;
  return twin;
}

void etf_run_with_twin(etf_driver *driver, etf_loaded_model *model, etf_progress *loop,
                       etf_peak_watch *peak) {
  const uint64_t most_with_detail = driver->method->prompt_tokens ? 1 : 16;
  const uint32_t every = driver->recorder->sampler.every;
  // The footer keeps the user's number.
  driver->recorder->sampler.every = 1;
  etf_loaded_model *twin = NULL;
  while (!etf_progress_is_over(loop)) {
    const uint64_t round = ETF_MIN(loop->count - loop->begun, most_with_detail * every),
                   now_ns = etf_monotonic_ns();
    etf_progress limit = {.count = (round + every - 1) / every};
    if (loop->deadline_ns)
      limit.deadline_ns = now_ns + time_left_ns(loop, now_ns) / every;
    const uint64_t with_detail = run_phase(driver, model, ETF_PASS_PLAIN, loop, limit);
    etf_peak_watch_note(peak, ETF_AFTER_RUNNING);
    if (etf_progress_is_over(loop))
      break;
    twin = twin ? twin : load_twin(driver, loop);
    run_phase(driver, twin, ETF_PASS_TIMED, loop,
              (etf_progress){.count = with_detail * (every - 1)});
  }
  etf_progress_show("");
  driver->recorder->sampler.every = every;
  if (twin)
    driver->runtime->unload(twin);
}
