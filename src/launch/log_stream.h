// Turns members' logs into dumps one log at a time, so that memory does not grow with their number.
#ifndef ETF_LAUNCH_LOG_STREAM_H
#define ETF_LAUNCH_LOG_STREAM_H

#include "host/drain.h"
#include "launch/member_logs.h"

typedef struct etf_log_totals {
  uint64_t blocks, record_bytes;
} etf_log_totals;

etf_log_totals etf_add_up_logs(const etf_member_log *members, size_t count);

// Writes every finished run to the drain, and closes that. `*gaps` holds what is known to be
// missing, and gains what the logs say.
etf_status etf_stream_logs(const etf_member_log *members, size_t count, etf_drain *drain,
                           etf_gaps *gaps, etf_error *error);

#endif
