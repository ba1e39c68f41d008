// Has another thread take the page faults of a log that grows fast.
#ifndef ETF_HOST_TOUCH_AHEAD_H
#define ETF_HOST_TOUCH_AHEAD_H

#include "record/log.h"

// Between runs: how many bytes to touch now, beyond `touched`. Mostly 0.
uint32_t etf_touch_ahead_wanted_bytes(etf_recorder *recorder, uint64_t run_bytes);

void etf_touch_ahead_start(etf_recorder *recorder, uint32_t size_bytes);

// Moves `touched` on to where the thread has come.
void etf_touch_ahead_collect(etf_detail_host *host);

// The same, and ends the thread: before the log moves or goes.
void etf_touch_ahead_stop(etf_detail_host *host);

#endif
