// The ring, for the drain, which is a ring that writes runs out before it lets them go.
#ifndef ETF_RECORD_RETENTION_H
#define ETF_RECORD_RETENTION_H

#include "record/log.h"

void etf_ring_enable(etf_recorder *recorder);

// Whether a record would fit at the ring's front, with no eviction.
bool etf_ring_can_wrap(const etf_recorder *recorder, uint32_t size_bytes);

// Follows a log that has at least doubled, from `old_size_bytes`.
void etf_ring_follow_growth(etf_recorder *recorder, uint32_t old_size_bytes);

// Frees the oldest `count` blocks, without counting a loss.
void etf_ring_release(etf_recorder *recorder, uint32_t count);

// The bytes of records that the ring holds.
uint32_t etf_ring_used_bytes(const etf_log_header *header);

#endif
