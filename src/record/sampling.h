// Chooses the runs that get operator detail, so that every group of runs has both kinds.
#ifndef ETF_RECORD_SAMPLING_H
#define ETF_RECORD_SAMPLING_H

#include "record/log.h"

// Counts a run that is opened as `name`, and says whether it has detail.
bool etf_take_turn(etf_recorder *recorder, const char *name);

// The same for a caller that counts something else than runs. The turn starts out zeroed.
bool etf_advance_turn(etf_detail_turn *turn, uint32_t every);

#if ETF_HAS_OS
typedef enum etf_detail_choice {
  ETF_DETAIL_SAMPLED,
  ETF_DETAIL_ALWAYS,
  ETF_DETAIL_NEVER
} etf_detail_choice;

// Overrides sampling for the runs that follow, which then count for no window.
static inline void etf_choose_detail(etf_recorder *recorder, etf_detail_choice choice) {
  etf_next_settings(recorder);
  recorder->host.detail_choice = (uint8_t)choice;
}
#endif

#endif
