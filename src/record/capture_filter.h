// Which values are wanted.
#ifndef ETF_RECORD_CAPTURE_FILTER_H
#define ETF_RECORD_CAPTURE_FILTER_H

#include "format/log.h"

// Whether the operator patterns let a value through: a delegate's by `name` or `id`, and any
// other, which has neither, by the span begun last.
bool etf_capture_matches_operator(const etf_recorder *recorder, const char *name, int32_t id);

ETF_INLINE bool etf_capture_in_range(uint32_t value, uint32_t first, uint32_t end) {
  return value >= first && (!end || value < end);
}

ETF_INLINE bool etf_capture_wants_run(const etf_recorder *recorder) {
  uint32_t begun = recorder->run_index - recorder->now.runs_before, run = begun ? begun - 1 : 0;
  return recorder->run_state != ETF_DETAIL_MUTED &&
         etf_capture_in_range(run, recorder->now.first_run, recorder->now.end_run);
}

ETF_INLINE bool etf_capture_wants_intermediate(const etf_recorder *recorder, const char *name,
                                               int32_t id) {
  const etf_detail_settings *now = &recorder->now;
  return recorder->sampled && etf_capture_wants_run(recorder) &&
         etf_capture_in_range(recorder->instruction, now->first_instruction,
                              now->end_instruction) &&
         (!now->operator_pattern || etf_capture_matches_operator(recorder, name, id));
}

#endif
