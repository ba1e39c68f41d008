// Memory by the page. A range may begin anywhere in its first page.
#ifndef ETF_OS_MEMORY_H
#define ETF_OS_MEMORY_H

#include "os/files.h"

// The most addresses that this process may use; UINT64_MAX if there is no limit.
uint64_t etf_pages_limit_bytes(void);

// Zeros that take no memory until they are touched; or null.
uint8_t *etf_pages_map(size_t size_bytes);

// Like realloc, but it moves pages rather than bytes where it can. Null leaves the old ones.
uint8_t *etf_pages_grow(uint8_t *memory, size_t size_bytes, size_t new_size_bytes);

// Takes the page faults now.
void etf_pages_touch(uint8_t *memory, size_t size_bytes);

// Puts private zeros in place of whatever is mapped there. Safe in the child of a fork.
void etf_pages_replace(uint8_t *memory, size_t size_bytes);

// Takes a file's pages out of this process. They come back when they are read.
void etf_pages_evict(uint8_t *memory, size_t size_bytes);

// A file's bytes, of which the first may be changed in this process alone; or null.
uint8_t *etf_pages_map_copy(int file, size_t size_bytes, size_t changeable_bytes);

void etf_pages_unmap(uint8_t *memory, size_t size_bytes);

// A range of a file, from `offset` on, whose mapping is shared and has real blocks. It needs no
// open descriptor, since a host may have few to spare, or close them all.
typedef struct etf_mapped_file {
  const char *path;
  uint64_t offset;
  etf_file_id id;
} etf_mapped_file;

// With `creates`, an existing file is an error, and any other error leaves no file. Without, the
// file must be the one of `id`. On an error, errno holds the cause.
etf_status etf_pages_map_file(etf_mapped_file *file, bool creates, size_t size_bytes,
                              uint8_t **memory);
uint8_t *etf_pages_grow_file(const etf_mapped_file *file, uint8_t *memory, size_t size_bytes,
                             size_t new_size_bytes);

// Whether any living process has mapped the file with etf_pages_map_file.
bool etf_pages_file_is_in_use(const char *path);

#endif
