// The ring, for the drain, which is a ring that writes runs out before it lets them go.
#ifndef ETF_RECORD_RETENTION_H
#define ETF_RECORD_RETENTION_H

#include "record/log.h"

void etf_ring_enable(etf_recorder *recorder);

// Frees the oldest `count` blocks, without counting a loss.
void etf_ring_release(etf_recorder *recorder, uint32_t count);

// The bytes of records that the ring holds.
uint32_t etf_ring_used_bytes(const etf_log_header *header);

#endif
