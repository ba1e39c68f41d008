// Adding tagged records to a log. Firmware that adds none links none of this.
#ifndef ETF_RECORD_TAGGED_H
#define ETF_RECORD_TAGGED_H

#include "record/log.h"

// Adds one to the open block. ETF_SKIPPED if that is not being recorded, or is dropped for it.
etf_status etf_log_add_tagged(etf_recorder *recorder, uint32_t tag, const void *payload,
                              uint32_t payload_bytes);

// The payload of the preamble's record with that tag, if it has at least that size; or null.
void *etf_log_find_in_preamble(const etf_log_header *log, uint32_t tag, uint32_t payload_bytes);

// Adds one to the preamble of a log that is fresh. Returns the stored payload, or null.
void *etf_log_add_to_preamble(etf_recorder *recorder, uint32_t tag, const void *payload,
                              uint32_t payload_bytes);

#endif
