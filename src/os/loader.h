// The dynamic loader.
#ifndef ETF_OS_LOADER_H
#define ETF_OS_LOADER_H

#include <etfast/types.h>

// Whether two addresses lie in one loaded program or library.
bool etf_loader_same_module(uintptr_t first, uintptr_t second);

// Keeps a library that is loaded from being unloaded. Null on a failure.
void *etf_loader_pin(const char *library);
void etf_loader_unpin(void *pinned);

#endif
