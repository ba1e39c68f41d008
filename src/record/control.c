// Settings that wait for the next block.
#include <etfast/control.h>

#include "record/names.h"

void etf_set_enabled(etf_recorder *recorder, bool enabled) {
  recorder->next.off = !enabled;
}

etf_status etf_set_label(etf_recorder *recorder, const char *label) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  recorder->label = label ? etf_names_intern(recorder, label) : 0;
  return recorder->label == ETF_LOST_NAME_ID ? ETF_ERROR_FULL : ETF_OK;
}

void etf_set_skip_runs(etf_recorder *recorder, uint32_t count) {
  recorder->skip_runs = count;
}

void etf_set_profile_every(etf_recorder *recorder, uint32_t n) {
  recorder->profile_every = n;
  recorder->sample_phase = 0;
  if (recorder->log)
    recorder->log->facts.profile_every = n;
}

void etf_set_profiling_level(etf_recorder *recorder, etf_profiling_level level) {
  recorder->next.method_only = level == ETF_PROFILE_METHOD_ONLY;
}

void etf_set_bundled_input_index(etf_recorder *recorder, int32_t index) {
  recorder->bundled_input_index = index;
}

etf_status etf_set_thread_name(etf_recorder *recorder, const char *name) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  return etf_names_keep(recorder, name, &recorder->log->facts.thread_name);
}
