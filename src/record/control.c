// Settings that wait for the next block.
#include <etfast/control.h>

#include "format/tags.h"
#include "record/log.h"
#include "record/names.h"
#include "record/sampling.h"

// Whether the block is recorded at all; and if so, in what detail.
static bool choose_detail(etf_recorder *recorder, const char *name, bool is_run) {
  recorder->sampled = recorder->operators = false;
  if (recorder->now.leaves_out != recorder->next.leaves_out)
    etf_log_forget_cached_names(recorder);
  etf_copy(&recorder->now, &recorder->next, sizeof recorder->now);
  bool skipped = !recorder->now.off && is_run && recorder->skip_runs;
  recorder->skip_runs -= skipped;
  if (recorder->now.off || skipped) {
#if ETF_HAS_OS
    if (is_run && !recorder->run_index)
      recorder->host.run_flags |= ETF_RUN_AFTER_WARM_UP;
#endif
    recorder->run_state = ETF_DETAIL_MUTED;
    etf_log_refresh(recorder);
    return false;
  }
  recorder->run_index += is_run;
  recorder->sampled = !is_run || etf_take_turn(recorder, name);
  recorder->operators = recorder->sampled && !recorder->now.method_only;
  return true;
}

etf_detail_settings *etf_next_settings(etf_recorder *recorder) {
  recorder->choose_detail = choose_detail;
  return &recorder->next;
}

void etf_set_enabled(etf_recorder *recorder, bool enabled) {
  etf_next_settings(recorder)->off = !enabled;
}

etf_status etf_set_label(etf_recorder *recorder, const char *label) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  recorder->label = label ? etf_names_intern(recorder, label) : 0;
  return recorder->label == ETF_LOST_NAME_ID ? ETF_ERROR_FULL : ETF_OK;
}

void etf_set_skip_runs(etf_recorder *recorder, uint32_t count) {
  recorder->choose_detail = choose_detail;
  recorder->skip_runs = count;
}

void etf_set_profile_every(etf_recorder *recorder, uint32_t n) {
  recorder->choose_detail = choose_detail;
  etf_zero(&recorder->sampler, sizeof recorder->sampler);
  recorder->sampler.every = n;
  if (recorder->log)
    recorder->log->facts.profile_every = n;
}

void etf_set_bundled_input_index(etf_recorder *recorder, int32_t index) {
  recorder->bundled_input_index = index;
}

etf_status etf_set_thread_name(etf_recorder *recorder, const char *name) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  uint32_t id = 0;
  const etf_status status = etf_names_keep(recorder, name, &id);
  if (status == ETF_OK)
    recorder->log->facts.thread_name = id;
  return status;
}
