// The runtime's log and its error codes, put into words.
#pragma once

#include <executorch/runtime/core/error.h>

namespace etfast::runner {

// Sets the runtime up to keep its notes to itself, and to end with our exit status if it aborts.
void prepare_runtime(bool is_verbose = false);

// As dlopen. The wheel's libraries bring a platform layer of their own, which this undoes.
bool load_library(const char *path);

// Holds the runtime's errors back until the next `require`, which may have a better way to put
// them.
void hold_messages();
void drop_messages();

// Ends the program unless all went well.
void require(::executorch::runtime::Error error, const char *action);

} // namespace etfast::runner
