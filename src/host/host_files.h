// What ties a recorder to files. It lies on the heap, so that a fork can find it without touching
// the recorder, which its owner may have abandoned.
#ifndef ETF_HOST_HOST_FILES_H
#define ETF_HOST_HOST_FILES_H

#include "format/tags.h"
#include "os/memory.h"

typedef struct etf_host_files {
  etf_log_header *log; // Null unless the log is mapped from `log_file`.
  size_t log_bytes;
  uint32_t evicted_bytes; // The log's pages up to here were taken out of the process's memory.
  etf_mapped_file log_file;
  struct etf_member *member; // Null if the files are this recorder's alone.
  etf_losses drained_losses;

  // After a fork, in the child. The log is then private and has lost its records, and the recorder
  // must let go of the files before it relies on either.
  bool is_inherited;

  struct etf_host_files *next, *previous;
  etf_log_header header_at_fork;
  void *names_at_fork;
} etf_host_files;

// No fork happens between these two. Hold the lock to map, move or unmap a log, and for the next
// two.
void etf_forks_lock(void);
void etf_forks_unlock(void);

void etf_forks_watch(etf_host_files *files);
void etf_forks_unwatch(etf_host_files *files);

#endif
