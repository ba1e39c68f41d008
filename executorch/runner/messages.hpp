// The runtime's log and its error codes, put into words.
#pragma once

#include "measure/method_plan.h"

#include <executorch/runtime/core/error.h>
#include <executorch/runtime/executor/method.h>

namespace etfast::runner {

// Sets the runtime up to keep its notes to itself, and to end with our exit status if it aborts.
void prepare_runtime(bool is_verbose = false);

// As dlopen. The wheel's libraries bring a platform layer of their own, which this undoes.
bool load_library(const char *path);

// Holds the runtime's errors back until the next `require`, which may have a better way to put
// them.
void hold_messages();
void drop_messages();

// Until it is called with null, a failure or a crash is handed over with its instruction.
void watch_for_failure(const ::executorch::runtime::Method *method, const etf_method_plan *plan);

// Ends the program unless all went well.
void require(::executorch::runtime::Error error, const char *action);

} // namespace etfast::runner
