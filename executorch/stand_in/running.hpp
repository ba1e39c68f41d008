// A block's name does not say which method runs, but the call that made the block does.
#pragma once

#include "stand_in/hooks.h"

#include <executorch/runtime/executor/method.h>

#include <atomic>

namespace etfast::stand_in {

struct Running {
  const ::executorch::runtime::Method *method;
  const ::executorch::runtime::EventTracer *tracer;
};

// What this thread is executing. Only the hooks of `etfast record` know.
inline thread_local Running running;

// Set while this thread makes a tracer for a method that was loaded without one.
inline thread_local bool is_adding_tracer;

// Null unless `etfast record` has loaded this library.
inline std::atomic<etf_wanted_label *> wanted_label;

} // namespace etfast::stand_in
