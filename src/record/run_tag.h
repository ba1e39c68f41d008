// Stores which run a block is. For hosts.
#ifndef ETF_RECORD_RUN_TAG_H
#define ETF_RECORD_RUN_TAG_H

#include "record/log.h"

// Adds what etf_set_method was last given to the block that has just begun.
void etf_log_add_run_tag(etf_recorder *recorder);

#endif
