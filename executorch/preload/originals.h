// The definition that a call would have reached, had this library not been preloaded.
#ifndef ETF_PRELOAD_ORIGINALS_H
#define ETF_PRELOAD_ORIGINALS_H

// `caller` is the calling library's path, or null. The library with the definition then stays
// loaded. Null if there is none.
void *etf_find_original(const char *symbol, const char *caller);

#endif
