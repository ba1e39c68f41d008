// Where a call of a diverted function goes.
#ifndef ETF_PRELOAD_RESOLVE_H
#define ETF_PRELOAD_RESOLVE_H

#include <etfast/types.h>

// `index` is the function's place in diverted.inc, and `caller` the address that it returns to.
// `arguments` are the call's integer registers.
void *etf_resolve(uint32_t index, void *caller, void *const *arguments);

#endif
