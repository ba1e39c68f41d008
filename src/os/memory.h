// Memory by the page. Addresses are multiples of ETF_PAGE_GRAIN_BYTES from a mapping's start.
#ifndef ETF_OS_MEMORY_H
#define ETF_OS_MEMORY_H

#include <etfast/types.h>

// The most addresses that this process may use; UINT64_MAX if there is no limit.
uint64_t etf_pages_limit_bytes(void);

// Addresses that take no memory, and cannot be used until they are made writable. Or null.
void *etf_pages_reserve(size_t size_bytes);
bool etf_pages_make_writable(void *memory, size_t size_bytes);

// Creates the file, with real blocks, and maps it. On an error there is no file, and errno is set.
etf_status etf_pages_map_new_file(const char *path, size_t size_bytes, void **memory);

// Takes the page faults now.
void etf_pages_touch(void *memory, size_t size_bytes);

// Gives the memory back, and keeps the addresses.
void etf_pages_discard(void *memory, size_t size_bytes);

void etf_pages_unmap(void *memory, size_t size_bytes);

#endif
