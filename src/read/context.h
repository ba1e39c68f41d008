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

// Whether a value, or one of the list that it has become, is `item`.
bool etf_value_lists(etf_text value, etf_text item);

// Adds a part's context to the trace's. Values that differ become a list, with ", " between them.
void etf_context_add(etf_trace *trace, etf_text stored);

#endif
