// Loading and running, with the runtime's error codes put into words.
#include "runner/model.hpp"

#include "cli/command_line.h"
#include "model/input_file.h"
#include "runner/inputs.hpp"

#include <etfast/executorch_method.hpp>

#include <executorch/runtime/platform/runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

namespace etfast::runner {

using ::executorch::runtime::Error;

namespace {

const char *explain(Error error) {
  switch (error) {
  case Error::OperatorMissing:
    return "a kernel is missing; this runner has ExecuTorch's CPU and quantized kernels, and no "
           "custom ones";
  case Error::NotFound:
    return "a backend or a weight is missing; this runner has XNNPACK only, and takes weights with "
           "--data";
  case Error::InvalidExternalData:
    return "its weights are kept in another file; name it with --data";
  case Error::InvalidProgram:
    return "the model is damaged, or is from another ExecuTorch version";
  case Error::MemoryAllocationFailed:
    return "out of memory";
  case Error::InvalidArgument:
    return "an argument was refused; if the model needs particular inputs, pass them with --input";
  default:
    return "see the runtime's message above";
  }
}

void require(Error error, const char *action) {
  if (error != Error::Ok)
    etf_die("cannot %s: %s (ExecuTorch error 0x%x)", action, explain(error),
            static_cast<unsigned>(error));
}

} // namespace

void prepare_runtime() {
  auto pal = ::executorch::runtime::PalImpl::create(
      [](et_timestamp_t, et_pal_log_level_t level, const char *, const char *, size_t,
         const char *message, size_t length) {
        if (level == kError || level == kFatal)
          etf_warn("ExecuTorch: %.*s", static_cast<int>(length), message);
      },
      __FILE__);
  pal.abort = [] { etf_die("ExecuTorch gave up on this model"); };
  ::executorch::runtime::register_pal(pal);
  ::executorch::runtime::runtime_init();
}

Model::Model(const etf_model_files &files, ::executorch::runtime::EventTracer *tracer)
    : module_(files.path,
              std::vector<std::string>(files.data.items, files.data.items + files.data.count)) {
  require(module_->Module::load(::executorch::runtime::Program::Verification::InternalConsistency),
          "load the model");
  require(module_->load_method(files.method, nullptr, tracer), "load the method");
  // Module::execute would add its own copying to every latency.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  method_ = module_->method(files.method).get();
#pragma GCC diagnostic pop

  size_t tensor_count = 0;
  for (size_t i = 0; i < method_->inputs_size(); i++)
    tensor_count += detail::input_of(*method_, i).isTensor();
  if (files.inputs.count && files.inputs.count != tensor_count)
    etf_die("the method has %zu tensor inputs, and --input was given %zu times", tensor_count,
            files.inputs.count);
  for (size_t i = 0; i < method_->inputs_size(); i++) {
    // Any input but a tensor must keep the value that it was exported with.
    inputs_.push_back(detail::input_of(*method_, i));
    if (!inputs_.back().isTensor())
      continue;
    add_tensor_input(inputs_.back().toTensor(),
                     files.inputs.count ? files.inputs.items[tensors_.size()] : nullptr);
    inputs_.back() = ::executorch::aten::Tensor(tensors_.back().impl.get());
  }
}

void Model::add_tensor_input(const ::executorch::aten::Tensor &planned, const char *path) {
  TensorInput input;
  input.sizes.assign(planned.sizes().begin(), planned.sizes().end());
  input.dim_order.assign(planned.dim_order().begin(), planned.dim_order().end());
  const auto dtype = static_cast<int32_t>(planned.scalar_type());
  input.bytes = make_input(dtype, planned.nbytes(), tensors_.size());
  const auto rank = static_cast<uint32_t>(input.sizes.size());
  etf_model_input described = {dtype,
                               rank,
                               input.sizes.data(),
                               input.dim_order.data(),
                               input.bytes.data(),
                               input.bytes.size()};
  etf_error error;
  if (path)
    etf_require(etf_model_input_read(&described, path, &error), &error);
  input.bytes.resize(described.size_bytes);
  input.strides.resize(rank);
  etf_model_input_strides(&described, input.strides.data());
  input.working_copy.resize(input.bytes.size() + kInputSlackBytes);
  input.impl = std::make_unique<::executorch::aten::TensorImpl>(
      planned.scalar_type(), static_cast<ssize_t>(input.sizes.size()), input.sizes.data(),
      input.working_copy.data(), input.dim_order.data(), input.strides.data());
  tensors_.push_back(std::move(input));
}

double Model::run(etf_recorder *recorder, bool times) {
  // A run may overwrite its inputs.
  for (TensorInput &tensor : tensors_)
    std::copy(tensor.bytes.begin(), tensor.bytes.end(), tensor.working_copy.begin());
  require(method_->set_inputs({inputs_.data(), inputs_.size()}), "set the inputs");
  if (recorder)
    set_method(recorder, *method_);
  const auto start = std::chrono::steady_clock::now();
  if (times)
    etf_run_begin(recorder, "Execute");
  const Error error = method_->execute();
  if (times)
    etf_run_end(recorder);
  const auto end = std::chrono::steady_clock::now();
  require(error, "run the model");
  return std::chrono::duration<double, std::micro>(end - start).count();
}

} // namespace etfast::runner
