// The latency of the run that is being recorded.
#ifndef ETF_RECORD_LATENCY_H
#define ETF_RECORD_LATENCY_H

#include "record/log.h"

// From the first start to the last end of the open block's spans, or 0. The log must be settled.
uint64_t etf_open_run_ticks(const etf_recorder *recorder);

#endif
