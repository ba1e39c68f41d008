// Two copies of one model differ by a few percent, by where their memory happens to lie. So all
// contenders share one loaded method, and the pointer to its tracer is swapped in place.
#pragma once

#include "runner/model.hpp"

#include <etfast/executorch_method.hpp>

#include <functional>

namespace bench {

class SwappableModel {
  using Tracer = executorch::runtime::EventTracer;

public:
  SwappableModel(const char *path, Tracer &loader)
      : model_(etfast::runner::plan_for(path), &loader) {}

  // Runs the model once, and gives its latency in nanoseconds.
  std::function<double()> under(Tracer *tracer) {
    return [this, tracer] {
      etfast::detail::tracer_in(model_.method()) = tracer;
      return model_.run() * 1000;
    };
  }

  // The same through etfast::execute, which takes the tracer out of a run without detail.
  std::function<double()> sampled_by(etfast::DeferredETDumpGen &tracer) {
    return [this, &tracer] {
      etfast::detail::tracer_in(model_.method()) = &tracer;
      return model_.run(&tracer) * 1000;
    };
  }

private:
  etfast::runner::Model model_;
};

} // namespace bench
