// Ties a dump to its model. A dump does not name its method, so the instructions have to tell.
#ifndef ETF_RUNS_MODEL_MATCH_H
#define ETF_RUNS_MODEL_MATCH_H

#include "runs/runs.h"

// Sets the current block's method, or says where the block and the model disagree.
etf_status etf_match_method(etf_runs *runs);

#endif
