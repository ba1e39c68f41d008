// The tuned clock: when the raw counter may stand in for the runtime's clock, and how it maps.
#ifndef ETF_HOST_COUNTER_H
#define ETF_HOST_COUNTER_H

#include "os/system.h"
#include "record/log.h"

// Fits the open block's mapping to a fresh reading of both clocks. If `closing`, the next block
// starts from that reading.
void etf_counter_sync(etf_recorder *recorder, bool closing);

// Chooses the clock of the block that is about to open, and gives its mapping.
etf_block_mapping etf_counter_prepare(etf_recorder *recorder);

// Adds the cost to the run that has just begun, before any span of it. `name` is the run's.
void etf_span_cost_note(etf_recorder *recorder, const char *name);

#endif
