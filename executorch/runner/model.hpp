// One method of a model, loaded on the real runtime with its inputs. Failures end the program.
#pragma once

#include "measure/method_plan.h"
#include "runner/messages.hpp"
#include "runner/opaque_module.hpp"
#include "runner/tensor_view.hpp"

#include <etfast/executorch.hpp>

#include <vector>

namespace etfast::runner {

// For `forward`, on made-up inputs.
inline etf_method_plan plan_for(const char *path) {
  etf_method_plan plan = {};
  plan.path = path;
  plan.name = "forward";
  return plan;
}

class Model {
public:
  // The tracer, which may be null, must outlive the model.
  Model(const etf_method_plan &plan, ::executorch::runtime::EventTracer *tracer,
        std::shared_ptr<OpaqueModule> loaded = nullptr);

  void feed(uint32_t position, uint32_t token_count);

  // Returns the wall-clock latency of Method::execute, in microseconds.
  // `sampler` is the model's tracer, if that is etfast's; a run without detail then has no tracer.
  double run(DeferredETDumpGen *sampler = nullptr);

  // Of the last run. `index` counts the tensors, and past the last it returns false.
  bool describe(bool is_output, size_t index, etf_tensor_view &view) const;
  uint32_t describe_dynamic(size_t index, etf_tensor_view &view) const;

  ::executorch::runtime::Method &method() { return *method_; }
  const std::vector<::executorch::runtime::EValue> &inputs() const { return inputs_; }

private:
  struct TensorInput {
    std::vector<int32_t> sizes, strides;
    std::vector<uint8_t> dim_order, bytes, working_copy;
    ::executorch::aten::ScalarType dtype;
    size_t index; // Among all inputs.
    std::unique_ptr<::executorch::aten::TensorImpl> impl;
  };

  void add_tensor_input(const ::executorch::aten::Tensor &planned, const etf_method_plan &plan);
  void apply_sizes(TensorInput &input);

  void give_memory(const ::executorch::runtime::EValue &value);

  etf_method_plan plan_;
  std::vector<std::vector<uint8_t>> unplanned_;
  std::shared_ptr<OpaqueModule> module_;
  std::unique_ptr<Model> prefill_;
  ::executorch::runtime::Method *method_ = nullptr;
  std::vector<TensorInput> tensors_;
  std::vector<::executorch::runtime::EValue> inputs_;
  bool takes_every_position_ = false, is_in_prefill_ = false;
};

} // namespace etfast::runner
