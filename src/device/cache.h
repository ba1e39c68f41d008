// etfast's private folder on a device, which must be the current one. It holds `file-HASH`,
// `bundle-HASH` and `job-RANDOM`. An entry that an agent has locked is never removed.
#ifndef ETF_DEVICE_CACHE_H
#define ETF_DEVICE_CACHE_H

#include <etfast/types.h>

// Locks the entry until this process ends, and marks it as used now. False if it is missing.
bool etf_cache_hold(const char *entry);

// Removes what other agents have left, and then the oldest files, until that many more bytes fit.
void etf_cache_make_room(uint64_t size_bytes);

void etf_cache_remove(const char *entry);

#endif
