// Where and of what a recording was made, as its sections say.
#ifndef ETF_READ_CONTEXT_H
#define ETF_READ_CONTEXT_H

#include "read/trace.h"

typedef struct etf_fact {
  etf_text key, value;
} etf_fact;

// Takes the first line off a context. False if there is no whole one.
bool etf_take_fact(etf_text *rest, etf_fact *taken);

// Absent if the trace does not say.
etf_text etf_context_value(const etf_trace *trace, etf_text key);

#endif
