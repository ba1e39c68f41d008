// What the files of the preloaded library call of each other.
#ifndef ETF_PRELOAD_PRELOAD_H
#define ETF_PRELOAD_PRELOAD_H

#include <etfast/types.h>

// `index` is the function's place in diverted.inc, and `caller` the address that it returns to.
// `arguments` are the call's integer registers.
void *etf_resolve(uint32_t index, void *caller, void *const *arguments);

// `caller` is the calling library's path, or null. The library with the definition then stays
// loaded. Null if there is none.
void *etf_find_original(const char *symbol, const char *caller);

// The stand-in's function for a symbol; or `original`, if that is of a library to leave alone.
void *etf_choose_target(const char *symbol, void *original);

// Whether the stand-in has made that ETDumpGen. Ask only once it has been chosen as a target.
bool etf_is_stand_ins_tracer(const void *tracer);

// Null goes back to the label of the environment.
ETF_API etf_status etf_preload_set_label(const char *text);

// As etf_wanted_label, in stand_in/hooks.h.
const char *etf_preload_label(void);

#endif
