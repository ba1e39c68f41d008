// Control over malloc, mmap, pwrite and their kin, in the library and in the tests.
#ifndef TESTS_FAILURES_H
#define TESTS_FAILURES_H

#include <sys/types.h>

// Unless it is 0, a write stores the bytes up to this offset and no more, as on a full disk.
extern off_t disk_limit;

// Counts down with each allocation, and the one that brings it to 0 fails.
extern long allocations_until_failure;
extern _Atomic long live_mappings;

#endif
