// Takes untrusted bytes through a reader and all that follows it. Shared by libFuzzer's targets and
// the seeded mutation test.
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <etfast/types.h>

// Each is true if the input was accepted.
bool exercise_trace(const uint8_t *data, size_t size_bytes);
bool exercise_model(const uint8_t *data, size_t size_bytes);

#endif
