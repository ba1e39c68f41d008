// Loading and running.
#include "runner/model.hpp"

#include <etfast/executorch_method.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>

namespace etfast::runner {

using ::executorch::runtime::Error;
using ::executorch::runtime::TensorShapeDynamism;

namespace {
const ::executorch::runtime::EValue &value_of(const ::executorch::runtime::Method &method,
                                              size_t index);
template <auto GetValue> struct ValueReader {
  friend const ::executorch::runtime::EValue &value_of(const ::executorch::runtime::Method &method,
                                                       size_t index) {
    return (method.*GetValue)(index);
  }
};
template struct ValueReader<&::executorch::runtime::Method::get_value>;

std::shared_ptr<OpaqueModule> load_module(const etf_method_plan &plan) {
  auto loaded = std::make_shared<OpaqueModule>(
      plan.path, std::vector<std::string>(plan.data.items, plan.data.items + plan.data.count),
      plan.prefill && plan.has_shared_state);
  require(
      (*loaded)->Module::load(::executorch::runtime::Program::Verification::InternalConsistency),
      "load the model");
  return loaded;
}
} // namespace

Model::Model(const etf_method_plan &plan, ::executorch::runtime::EventTracer *tracer,
             std::shared_ptr<OpaqueModule> loaded)
    : plan_(plan), module_(loaded ? std::move(loaded) : load_module(plan)) {
  if (tracer)
    tracer->set_bundled_input_index(-1);
  hold_messages();
  require((*module_)->load_method(plan.name, nullptr, tracer), "load the method");
  if (tracer && plan.bundle.data)
    tracer->set_bundled_input_index(static_cast<int>(plan.test_case));
  // Module::execute would add its own copying to every latency.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  method_ = (*module_)->method(plan.name).get();
#pragma GCC diagnostic pop

  for (size_t i = 0; i < method_->inputs_size(); i++) {
    // Any input but a tensor must keep the value that it was exported with.
    inputs_.push_back(detail::input_of(*method_, i));
    if (inputs_.back().isTensor())
      add_tensor_input(inputs_.back().toTensor(), plan);
  }
  takes_every_position_ = plan.prompt_tokens && tensors_[1].sizes[0] > 1;
  for (size_t i = 0; i < plan.unplanned_state.count; i++)
    give_memory(value_of(*method_, plan.unplanned_state.items[i]));
  for (size_t i = 0; i < method_->outputs_size(); i++)
    give_memory(method_->get_output(i));
  if (!plan.prefill)
    return;
  etf_method_plan prefill = *plan.prefill;
  prefill.prompt_tokens = plan.prompt_tokens;
  prefill.vocabulary = plan.vocabulary;
  prefill_ = std::make_unique<Model>(prefill, tracer, module_);
}

// An export may leave outputs and state to the program, and the runtime does not check for them.
void Model::give_memory(const ::executorch::runtime::EValue &value) {
  if (!value.isTensor() || value.toTensor().const_data_ptr())
    return;
  unplanned_.emplace_back(value.toTensor().nbytes() + kSlackBytes);
  value.toTensor().unsafeGetTensorImpl()->set_data(unplanned_.back().data());
}

void Model::add_tensor_input(const ::executorch::aten::Tensor &planned,
                             const etf_method_plan &plan) {
  TensorInput input;
  input.sizes.assign(planned.sizes().begin(), planned.sizes().end());
  input.dim_order.assign(planned.dim_order().begin(), planned.dim_order().end());
  input.dtype = planned.scalar_type();
  input.index = inputs_.size() - 1;
  const auto dtype = static_cast<int32_t>(input.dtype);
  etf_model_input described = {dtype,
                               static_cast<uint32_t>(input.sizes.size()),
                               input.sizes.data(),
                               input.dim_order.data(),
                               nullptr,
                               planned.nbytes(),
                               planned.shape_dynamism() == TensorShapeDynamism::STATIC};
  etf_method_plan_fill(&plan, tensors_.size(), &described);
  input.bytes.assign(described.bytes, described.bytes + described.size_bytes);
  std::free(described.bytes);
  input.working_copy.resize(input.bytes.size() + kSlackBytes);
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
  // A dynamic shape starts at 2, so a prompt's last single token goes to the method that decodes.
  is_in_prefill_ = prefill_ && token_count > 1;
  if (is_in_prefill_) {
    prefill_->feed(position, token_count);
    return;
  }
  TensorInput &tokens = tensors_[0], &positions = tensors_[1];
  etf_make_tokens(tokens.bytes.data(), static_cast<int32_t>(tokens.dtype), position,
                  tokens.sizes.size() == 2 ? token_count : 0, plan_.vocabulary);
  tokens.sizes[1] = static_cast<int32_t>(token_count);
  positions.sizes[0] = takes_every_position_ ? tokens.sizes[1] : 1;
  for (int32_t i = 0; i < positions.sizes[0]; i++) {
    const int64_t own = int64_t{position} + i;
    std::memcpy(&positions.bytes[i * sizeof own], &own, sizeof own);
  }
  apply_sizes(tokens);
  apply_sizes(positions);
}

bool Model::describe(bool is_output, size_t index, etf_tensor_view &view) const {
  const Model &ran = is_in_prefill_ ? *prefill_ : *this;
  for (size_t i = 0; i < (is_output ? ran.method_->outputs_size() : ran.inputs_.size()); i++) {
    const auto &value = is_output ? ran.method_->get_output(i) : ran.inputs_[i];
    if (value.isTensor() && !index--) {
      view = view_of(value.toTensor());
      return true;
    }
  }
  return false;
}

uint32_t Model::describe_dynamic(size_t index, etf_tensor_view &view) const {
  const Model &ran = is_in_prefill_ ? *prefill_ : *this;
  if (index >= ran.plan_.dynamic_values.count)
    return 0;
  const uint32_t place = ran.plan_.dynamic_values.items[index];
  view = view_of(value_of(*ran.method_, place).toTensor());
  return place + 1;
}

double Model::run(DeferredETDumpGen *sampler) {
  if (is_in_prefill_)
    return prefill_->run(sampler);
  // A run may overwrite its inputs.
  for (TensorInput &tensor : tensors_)
    std::copy_n(tensor.bytes.begin(), tensor.impl->nbytes(), tensor.working_copy.begin());
  require(method_->set_inputs({inputs_.data(), inputs_.size()}), "set the inputs");
  watch_for_failure(method_, &plan_);
  const auto start = std::chrono::steady_clock::now();
  const Error error = sampler ? execute(*sampler, *method_) : method_->execute();
  const auto end = std::chrono::steady_clock::now();
  require(error, "run the model");
  watch_for_failure(nullptr, nullptr);
  return std::chrono::duration<double, std::micro>(end - start).count();
}

} // namespace etfast::runner
