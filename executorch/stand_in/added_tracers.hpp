// Tracers for the methods that a program loads without one. Each method gets its own, since the
// methods of one Program may run on different threads.
#pragma once

#include <executorch/runtime/executor/program.h>

namespace etfast::stand_in {

// Lives as long as one call of Program::load_method.
class MethodLoad {
public:
  MethodLoad(const ::executorch::runtime::Program &program, const char *name,
             ::executorch::runtime::EventTracer *given);
  MethodLoad(const MethodLoad &) = delete;
  MethodLoad &operator=(const MethodLoad &) = delete;
  ~MethodLoad();

  // The program's own, an added one, or null.
  ::executorch::runtime::EventTracer *tracer() const { return tracer_; }

private:
  ::executorch::runtime::EventTracer *tracer_;
};

bool is_added(const ::executorch::runtime::EventTracer *tracer);

// Call it when a Method that had this tracer has been destroyed.
void method_has_ended(::executorch::runtime::EventTracer *tracer);

} // namespace etfast::stand_in
