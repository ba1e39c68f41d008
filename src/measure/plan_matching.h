// Two models that are compared must be given the same work.
#ifndef ETF_MEASURE_PLAN_MATCHING_H
#define ETF_MEASURE_PLAN_MATCHING_H

#include "measure/run_plan.h"

// Leaves both with the same methods in the same order, and with the same shapes where they can.
void etf_match_plans(etf_run_plan plans[2], bool advises);

#endif
