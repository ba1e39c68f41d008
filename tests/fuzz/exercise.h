// Takes untrusted bytes through a reader and all that follows it. Shared by libFuzzer's targets and
// the seeded mutation test.
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include "base/printer.h"

// Each is true if the input was accepted.
bool exercise_trace(const uint8_t *data, size_t size_bytes);
bool exercise_model(const uint8_t *data, size_t size_bytes);
bool exercise_blob(const uint8_t *data, size_t size_bytes); // XNNPACK's, through the patcher.
// A dump with its size prefix, and then a model to match it with or a dump to compare it to. An
// ETRecord's table may stand before the model.
bool exercise_pair(const uint8_t *data, size_t size_bytes);

// Prints what every command would. `other` may be absent. Lack of memory sets the printer's error.
bool exercise_files(etf_printer *out, etf_text dump, etf_text other);

// It does that in steps, which count from 1. Unless the first is 0, only that step is taken.
extern int exercise_only_step, exercise_step_count;

#endif
