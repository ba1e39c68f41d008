// The logs that a recorded program's tracers have left. Lack of memory ends the command.
#ifndef ETF_LAUNCH_MEMBER_LOGS_H
#define ETF_LAUNCH_MEMBER_LOGS_H

#include "launch/collect.h"
#include "read/listing.h"
#include "read/trace.h"

typedef struct etf_member_log {
  char *path;
  unsigned number;
  bool is_live, is_cut_short, has_drain;
} etf_member_log;

typedef ETF_ARRAY(etf_member_log) etf_member_logs;

etf_member_logs etf_find_member_logs(const etf_collection *collection);
void etf_member_logs_free(etf_member_logs *logs);

// Whether it has a block, or has lost something.
bool etf_trace_has_content(const etf_trace *trace);

char *etf_required_path(char *path);
etf_listing etf_list_or_die(const char *path, bool drained);

#endif
