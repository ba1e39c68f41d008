// Two copies of one model differ by a few percent, by where their memory happens to lie. So all
// contenders share one loaded method, and the pointer to its tracer is swapped in place.
#pragma once

#include "runner/model.hpp"

#include <algorithm>
#include <functional>

namespace bench {

class SwappableModel {
  using Tracer = executorch::runtime::EventTracer;

public:
  SwappableModel(const char *path, Tracer &loader)
      : model_(etfast::runner::plan_for(path), &loader) {
    auto **words = reinterpret_cast<Tracer **>(&model_.method());
    auto **end = words + sizeof(executorch::runtime::Method) / sizeof(void *);
    slot_ = std::find(words, end, &loader);
    if (slot_ == end)
      std::abort();
  }

  // Runs the model once, and gives its latency in nanoseconds.
  std::function<double()> under(Tracer *tracer) {
    return [this, tracer] {
      *slot_ = tracer;
      return model_.run() * 1000;
    };
  }

private:
  etfast::runner::Model model_;
  Tracer **slot_;
};

} // namespace bench
