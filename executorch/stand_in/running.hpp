// A block's name does not say which method runs, but the call that made the block does.
#pragma once

#include <executorch/runtime/executor/method.h>

namespace etfast::stand_in {

struct Running {
  const ::executorch::runtime::Method *method;
  const ::executorch::runtime::EventTracer *tracer;
};

// What this thread is executing. Only the hooks of `etfast record` know.
inline thread_local Running running;

} // namespace etfast::stand_in
