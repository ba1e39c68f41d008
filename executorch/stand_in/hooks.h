// How the preloaded library brings a program's calls of the runtime past the stand-in.
#ifndef ETF_STAND_IN_HOOKS_H
#define ETF_STAND_IN_HOOKS_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

// The label that the program has asked for: "" for none, or null if it has not asked. The text
// lasts, and the same text has the same address.
typedef const char *etf_wanted_label(void);

// Whether an ETDumpGen was made by the stand-in's constructor, and not by ExecuTorch's own.
typedef bool etf_owns_tracer(const void *tracer);

// Comes first. `runtime` is the loader's handle, and `version` is "" if it is not known.
typedef etf_owns_tracer *etf_attach(void *runtime, const char *version, etf_wanted_label *label);
ETF_API etf_attach etf_stand_in_attach;

// The function to call in place of `original`, which it calls in turn; or null.
typedef void *etf_find_hook(const char *symbol, void *original);
ETF_API etf_find_hook etf_stand_in_find_hook;

ETF_END_DECLS

#endif
