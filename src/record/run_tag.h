// Stores which run a block is. For hosts.
#ifndef ETF_RECORD_RUN_TAG_H
#define ETF_RECORD_RUN_TAG_H

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

// etf_set_model, with the id of format/model_hash.h. The name may be null, and the id 0.
etf_status etf_identify_model(etf_recorder *recorder, const char *name, uint64_t id);

// Says whether the next runs read a prompt or decode, as an etf_token_phase.
void etf_set_token_phase(etf_recorder *recorder, uint8_t phase);

// Adds what etf_set_method was last given to the block that has just begun.
void etf_log_add_run_tag(etf_recorder *recorder);

ETF_END_DECLS

#endif
