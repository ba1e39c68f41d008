// One method of a model, loaded on the real runtime with its inputs. Failures end the program.
#pragma once

#include "cli/run_job.h"
#include "runner/opaque_module.hpp"

#include <vector>

namespace etfast::runner {

class Model {
public:
  // The tracer, which may be null, must outlive the model.
  Model(const etf_model_files &files, ::executorch::runtime::EventTracer *tracer);

  // Returns the wall-clock latency of Method::execute, in microseconds.
  // A recorder is told which run it is; with `times`, it also records the run, from outside.
  double run(etf_recorder *recorder = nullptr, bool times = false);

  ::executorch::runtime::Method &method() { return *method_; }

private:
  struct TensorInput {
    std::vector<int32_t> sizes, strides;
    std::vector<uint8_t> dim_order, bytes, working_copy;
    std::unique_ptr<::executorch::aten::TensorImpl> impl;
  };

  void add_tensor_input(const ::executorch::aten::Tensor &planned, const char *path);

  OpaqueModule module_;
  ::executorch::runtime::Method *method_ = nullptr;
  std::vector<TensorInput> tensors_;
  std::vector<::executorch::runtime::EValue> inputs_;
};

// Sets the runtime up to keep its notes to itself, and to end with our exit status if it aborts.
void prepare_runtime();

} // namespace etfast::runner
