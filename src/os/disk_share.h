// Keeps a recording from filling a disk that its program needs too.
#ifndef ETF_OS_DISK_SHARE_H
#define ETF_OS_DISK_SHARE_H

#include <etfast/types.h>

// From now on, this process's logs and drains leave `spare_times` as much room free as they take.
// `taken_bytes` counts that, and other processes may share it.
void etf_disk_share_limit(_Atomic uint64_t *taken_bytes, unsigned spare_times);

// Whether an open file may grow to that size, which then counts as taken. Otherwise errno is
// ENOSPC.
bool etf_disk_share_take(int file, uint64_t size_bytes);

#endif
