// Which runs get detail, so that every group of runs gets both kinds.
#ifndef ETF_RECORD_SAMPLING_H
#define ETF_RECORD_SAMPLING_H

#include "record/log.h"

// Counts a run that is opened as `name`, and says whether it has detail.
bool etf_take_turn(etf_recorder *recorder, const char *name);

#endif
