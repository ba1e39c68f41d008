// Loading and running.
#include "runner/model.hpp"

#include "runner/inputs.hpp"

#include <etfast/executorch_method.hpp>

#include <algorithm>
#include <chrono>
#include <cstring>

namespace etfast::runner {

using ::executorch::runtime::Error;
using ::executorch::runtime::TensorShapeDynamism;

Model::Model(const etf_method_plan &plan, ::executorch::runtime::EventTracer *tracer)
    : module_(plan.path,
              std::vector<std::string>(plan.data.items, plan.data.items + plan.data.count)) {
  require(module_->Module::load(::executorch::runtime::Program::Verification::InternalConsistency),
          "load the model");
  if (tracer)
    tracer->set_bundled_input_index(-1);
  hold_messages();
  require(module_->load_method(plan.name, nullptr, tracer), "load the method");
  if (tracer && plan.bundle.data)
    tracer->set_bundled_input_index(static_cast<int>(plan.test_case));
  // Module::execute would add its own copying to every latency.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  method_ = module_->method(plan.name).get();
#pragma GCC diagnostic pop

  for (size_t i = 0; i < method_->inputs_size(); i++) {
    // Any input but a tensor must keep the value that it was exported with.
    inputs_.push_back(detail::input_of(*method_, i));
    if (inputs_.back().isTensor())
      add_tensor_input(inputs_.back().toTensor(), plan);
  }
  takes_every_position_ = plan.prompt_tokens && tensors_[1].sizes[0] > 1;
}

void Model::add_tensor_input(const ::executorch::aten::Tensor &planned,
                             const etf_method_plan &plan) {
  TensorInput input;
  input.sizes.assign(planned.sizes().begin(), planned.sizes().end());
  input.dim_order.assign(planned.dim_order().begin(), planned.dim_order().end());
  input.dtype = planned.scalar_type();
  input.index = inputs_.size() - 1;
  const auto dtype = static_cast<int32_t>(input.dtype);
  input.bytes = make_input(dtype, planned.nbytes(), tensors_.size());
  etf_model_input described = {dtype,
                               static_cast<uint32_t>(input.sizes.size()),
                               input.sizes.data(),
                               input.dim_order.data(),
                               input.bytes.data(),
                               input.bytes.size(),
                               planned.shape_dynamism() == TensorShapeDynamism::STATIC};
  etf_method_plan_fill(&plan, tensors_.size(), &described);
  input.bytes.resize(described.size_bytes);
  input.working_copy.resize(input.bytes.size() + kInputSlackBytes);
  apply_sizes(tensors_.emplace_back(std::move(input)));
}

void Model::apply_sizes(TensorInput &input) {
  const etf_model_input described = {0,
                                     static_cast<uint32_t>(input.sizes.size()),
                                     input.sizes.data(),
                                     input.dim_order.data(),
                                     nullptr,
                                     0,
                                     false};
  input.strides.resize(described.rank);
  etf_model_input_strides(&described, input.strides.data());
  input.impl = std::make_unique<::executorch::aten::TensorImpl>(
      input.dtype, static_cast<ssize_t>(described.rank), input.sizes.data(),
      input.working_copy.data(), input.dim_order.data(), input.strides.data());
  inputs_[input.index] = ::executorch::aten::Tensor(input.impl.get());
}

void Model::feed(uint32_t position, uint32_t token_count) {
  TensorInput &tokens = tensors_[0], &positions = tensors_[1];
  tokens.sizes[1] = static_cast<int32_t>(token_count);
  positions.sizes[0] = takes_every_position_ ? tokens.sizes[1] : 1;
  for (int32_t i = 0; i < positions.sizes[0]; i++) {
    const int64_t own = int64_t{position} + i;
    std::memcpy(&positions.bytes[i * sizeof own], &own, sizeof own);
  }
  apply_sizes(tokens);
  apply_sizes(positions);
}

double Model::run(DeferredETDumpGen *sampler) {
  // A run may overwrite its inputs.
  for (TensorInput &tensor : tensors_)
    std::copy_n(tensor.bytes.begin(), tensor.impl->nbytes(), tensor.working_copy.begin());
  require(method_->set_inputs({inputs_.data(), inputs_.size()}), "set the inputs");
  const auto start = std::chrono::steady_clock::now();
  const Error error = sampler ? execute(*sampler, *method_) : method_->execute();
  const auto end = std::chrono::steady_clock::now();
  require(error, "run the model");
  return std::chrono::duration<double, std::micro>(end - start).count();
}

} // namespace etfast::runner
