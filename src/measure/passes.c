// What is counted around a run is counted outside its span.
#include "measure/passes.h"

#include "base/printer.h"
#include "format/tags.h"
#include "measure/checkpoints.h"
#include "measure/cores.h"
#include "options/context.h"
#include "options/usage.h"
#include "os/files.h"
#include "os/system.h"
#include "record/run_tag.h"
#include "record/sampling.h"
#include "record/tagged.h"

#include <etfast/control.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_TOKENS = 3 };

// A generation has up to three shapes: whole pieces of the prompt, its rest, and single tokens.
static void store_sizes_once(etf_driver *driver, etf_loaded_model *model) {
  uint32_t *known = driver->tokens_with_sizes,
           *end = known + ETF_COUNT_OF(driver->tokens_with_sizes);
  while (known != end && *known && *known != driver->tokens_fed + 1)
    known++;
  if (known == end || *known || !etf_run_has_detail(driver->recorder))
    return;
  *known = driver->tokens_fed + 1;
  etf_printer words = {0};
  etf_tensor_view view;
  for (uint32_t i = 0, place; (place = driver->runtime->dynamic_value(model, i, &view)); i++) {
    etf_print_bytes(&words, (const char *)(uint32_t[]){place, view.shape.rank},
                    2 * sizeof(uint32_t));
    for (uint32_t dim = 0; dim < view.shape.rank; dim++)
      etf_print_bytes(&words, (const char *)&(uint32_t){(uint32_t)view.shape.sizes[dim]},
                      sizeof(uint32_t));
  }
  // In a small log, they could push the run out.
  if (words.bytes.count && !words.error && !driver->has_small_log)
    etf_log_add_tagged(driver->recorder, ETF_TAG_SIZES, words.bytes.items,
                       (uint32_t)words.bytes.count);
  free(words.bytes.items);
}

static double run_once(etf_driver *driver, etf_loaded_model *model, etf_pass_kind kind) {
  etf_recorder *recorder = driver->recorder;
  if (!recorder)
    return driver->runtime->run(model);
  driver->tensor_checksum = 0;
  const etf_usage before = etf_usage_so_far(RUSAGE_SELF);
  const double latency_us = driver->runtime->run(model);
  etf_store_usage(recorder, &before);
  if (kind != ETF_PASS_WARM_UP && !driver->has_small_log) {
    const etf_conditions_tag conditions = etf_read_conditions();
    etf_log_add_tagged(recorder, ETF_TAG_CONDITIONS, &conditions, sizeof conditions);
  }
  if (driver->peak && kind != ETF_PASS_WARM_UP)
    etf_peak_watch_follow(driver->peak);
  if (kind != ETF_PASS_WARM_UP)
    store_sizes_once(driver, model);
  if (driver->tensor_checksum)
    etf_log_add_tagged(recorder, ETF_TAG_CHECKSUM, &driver->tensor_checksum,
                       sizeof driver->tensor_checksum);
  if (driver->outputs.method)
    etf_output_watch_follow(&driver->outputs, driver->runtime, model, recorder);
  if (kind != ETF_PASS_WARM_UP)
    etf_checkpoint_if_due();
  return latency_us;
}

// The prompt's last run gives the first new token, and each further run one more.
static double generate(etf_driver *driver, etf_loaded_model *model, etf_pass_kind kind) {
  const etf_method_plan *method = driver->method;
  const uint32_t new_tokens =
      kind == ETF_PASS_WARM_UP ? ETF_MIN(method->new_tokens, WARM_UP_TOKENS) : method->new_tokens;
  double time_us = 0;
  for (uint32_t position = 0, count;
       position + 1 < method->prompt_tokens + new_tokens && !etf_progress_was_interrupted();
       position += count) {
    const bool is_prompt = position < method->prompt_tokens;
    count = is_prompt ? ETF_MIN(method->prompt_tokens - position, method->tokens_at_once) : 1;
    if (driver->recorder)
      etf_set_token_phase(driver->recorder, is_prompt ? ETF_PHASE_PREFILL : ETF_PHASE_DECODE);
    driver->runtime->feed(model, position, count);
    driver->tokens_fed = count;
    time_us += run_once(driver, model, kind);
  }
  if (driver->recorder)
    etf_set_token_phase(driver->recorder, ETF_PHASE_UNKNOWN);
  return time_us;
}

// As with a camera, a late frame is taken at once, and lost time is not made up.
static void wait_for_turn(etf_driver *driver) {
  const uint64_t now_ns = etf_monotonic_ns();
  const uint64_t start_ns = ETF_MAX(driver->next_start_ns, now_ns), wait_ns = start_ns - now_ns;
  if (wait_ns)
    nanosleep(&(struct timespec){(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)},
              NULL);
  driver->next_start_ns = start_ns + driver->work->interval_ns;
}

static etf_detail_choice choose_detail(etf_driver *driver, etf_pass_kind kind) {
  const uint32_t every = driver->recorder->sampler.every;
  if (kind == ETF_PASS_PLAIN && driver->method->prompt_tokens && every > 1)
    return etf_advance_turn(&driver->generations, every) ? ETF_DETAIL_ALWAYS : ETF_DETAIL_NEVER;
  if (kind == ETF_PASS_PLAIN)
    return ETF_DETAIL_SAMPLED;
  return kind == ETF_PASS_DETAILED ? ETF_DETAIL_ALWAYS : ETF_DETAIL_NEVER;
}

double etf_pass(etf_driver *driver, etf_loaded_model *model, etf_pass_kind kind) {
  etf_recorder *recorder = driver->recorder;
  if (recorder) {
    etf_set_enabled(recorder, kind != ETF_PASS_WARM_UP);
    etf_set_bundled_input_index(
        recorder, driver->method->bundle.data ? (int32_t)driver->method->test_case : -1);
    etf_choose_detail(recorder, choose_detail(driver, kind));
  }
  if (driver->work->interval_ns && kind == ETF_PASS_WARM_UP)
    driver->next_start_ns = etf_monotonic_ns() + driver->work->interval_ns;
  else if (driver->work->interval_ns)
    wait_for_turn(driver);
  const double time_us =
      driver->method->prompt_tokens ? generate(driver, model, kind) : run_once(driver, model, kind);
  if (recorder)
    etf_set_enabled(recorder, true);
  driver->passes += kind != ETF_PASS_WARM_UP;
  driver->overruns += kind != ETF_PASS_WARM_UP && driver->work->interval_ns &&
                      1000 * time_us > (double)driver->work->interval_ns;
  return time_us;
}

// A slow model is warm after one run.
void etf_warm_up(etf_driver *driver, etf_loaded_model *model) {
  const etf_optional_count warmup = driver->work->warmup;
  double all_us = 0;
  driver->warm_up_us.count = 0;
  for (etf_progress loop = {"warm-up", warmup.count};
       (warmup.is_given || all_us < 1e6 * etf_default_seconds() / 6) && etf_progress_next(&loop);) {
    const double time_us = etf_pass(driver, model, ETF_PASS_WARM_UP);
    all_us += time_us;
    if (!driver->method->prompt_tokens && !ETF_APPEND(driver->warm_up_us, time_us))
      etf_die("out of memory");
  }
}

void etf_use_threads(const etf_runtime *runtime, uint32_t count) {
  runtime->set_thread_count(count);
  if (runtime->thread_count() != count)
    etf_die("--threads %u did not take effect: ExecuTorch's pool has %zu", (unsigned)count,
            runtime->thread_count());
}

// Kernels outside XNNPACK multiply with it. In a Python program, it is PyTorch's.
static const char *blas_library(void) {
  Dl_info library;
  const void *product = dlsym(RTLD_DEFAULT, "sgemm_");
  return product && dladdr(product, &library) ? etf_path_name(library.dli_fname) : ETF_NOT_KNOWN;
}

void etf_store_run_context(const etf_driver *driver, const etf_run_plan *plan,
                           const etf_recording *recording) {
  const etf_runtime *runtime = driver->runtime;
  const etf_thread_counts *threads = &driver->work->threads;
  const char *name = etf_path_name(plan->path);
  char hash[ETF_MODEL_HASH_BYTES];
  etf_program_hash(&plan->program, hash);
  etf_identify_model(driver->recorder, name, plan->program.id);
  etf_printer facts = {0};
  etf_printf(&facts, "model=%.*s\nmodel_hash=%s\nexecutorch=%s\n",
             (int)ETF_MIN(strcspn(name, "\n"), 255), name, hash,
             *runtime->version ? runtime->version : ETF_NOT_KNOWN);
  etf_printf(&facts, "executorch_from=%s\n", runtime->is_etfasts_copy() ? "etfast" : "environment");
  for (size_t i = 0; i < ETF_MAX(threads->count, 1); i++)
    etf_printf(&facts, "threads=%zu\n",
               threads->count ? threads->items[i] : runtime->thread_count());
  etf_describe_cores(&facts);
  if (etf_generates(driver->work))
    etf_printf(&facts, "blas=%.100s\n", blas_library());
  if (driver->work->interval_ns)
    etf_printf(&facts, "interval=%s\n", ETF_TIME((double)driver->work->interval_ns / 1000));
  if (facts.error)
    etf_die("out of memory");
  etf_context_store(driver->recorder, recording, etf_printed(&facts));
  free(facts.bytes.items);
}
