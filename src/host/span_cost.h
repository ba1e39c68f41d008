// Measures what a span costs, so that a report can take that out of the framework tax.
#ifndef ETF_HOST_SPAN_COST_H
#define ETF_HOST_SPAN_COST_H

#include "record/log.h"

// Adds the cost to the run that has just begun, before any span of it. `name` is the run's.
void etf_span_cost_note(etf_recorder *recorder, const char *name);

#endif
