// What a file says about itself, without all of it being read. The bytes are aligned to 8.
#ifndef ETF_READ_HEADERS_H
#define ETF_READ_HEADERS_H

#include "format/tags.h"

#include <etfast/reader.h>

bool etf_log_header_is_sound(const etf_log_header *log);
// The log must be there up to its first record.
bool etf_log_preamble_is_sound(const etf_log_header *log);

// The tag of the log that the bytes start with; or null, if it has none.
const etf_member_tag *etf_peek_member(etf_text bytes);

// A drained file, as its header has it.
typedef struct etf_drained_file {
  etf_text dump;     // Empty before its first batch.
  bool is_torn;      // More bytes follow.
  etf_drain_tag tag; // Zero without a batch, and in version 1.
} etf_drained_file;

etf_drained_file etf_peek_drained(etf_text bytes);

#endif
