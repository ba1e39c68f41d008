// A log that grows without moving: a reserved range of addresses, or a mapped file, whose pages
// are obtained and touched ahead of the cursor.
#ifndef ETF_HOST_MEMORY_H
#define ETF_HOST_MEMORY_H

#include "record/log.h"

// Both fill in the mapping's fields of `host`, and leave its first and last pages writable.
// A `limit_bytes` of 0 asks for as much as is reasonable.
etf_status etf_memory_reserve(etf_detail_host *host, size_t limit_bytes);
etf_status etf_memory_map_file(etf_detail_host *host, const char *path, size_t size_bytes);
void etf_memory_release(etf_detail_host *host);

bool etf_memory_grow_records(etf_recorder *recorder, uint32_t end);
bool etf_memory_grow_names(etf_recorder *recorder, uint32_t names_bytes);

// Between runs: readies room for a run twice as large as any so far.
void etf_memory_prepare(etf_recorder *recorder);

#endif
