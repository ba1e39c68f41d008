// Control over malloc, mmap and their kin, in the library and in the tests.
#ifndef TESTS_FAILING_ALLOCATIONS_H
#define TESTS_FAILING_ALLOCATIONS_H

// Counts down with each allocation, and the one that brings it to 0 fails.
extern long allocations_until_failure;
extern _Atomic long live_mappings;

#endif
