// One method of a model, loaded on the real runtime with its inputs. Failures end the program.
#pragma once

#include <executorch/extension/module/module.h>

#include <string>
#include <vector>

namespace etfast::runner {

struct ModelFiles {
  std::string path;
  std::string method = "forward";
  std::vector<std::string> inputs = {}; // One for each tensor input, or none to have them made up.
  std::vector<std::string> data = {};
};

class Model {
public:
  // The tracer, which may be null, must outlive the model.
  Model(const ModelFiles &files, ::executorch::runtime::EventTracer *tracer);

  // Returns the wall-clock latency of Method::execute, in microseconds.
  double run();

  ::executorch::runtime::Method &method() { return *method_; }

private:
  struct TensorInput {
    std::vector<int32_t> sizes, strides;
    std::vector<uint8_t> dim_order, bytes, working_copy;
    std::unique_ptr<::executorch::aten::TensorImpl> impl;
  };

  void add_tensor_input(const ::executorch::runtime::TensorInfo &info, const std::string *path);

  ::executorch::extension::Module module_;
  ::executorch::runtime::Method *method_ = nullptr;
  std::vector<TensorInput> tensors_;
  std::vector<::executorch::runtime::EValue> inputs_;
};

// Sets the runtime up to keep its notes to itself, and to end with our exit status if it aborts.
void prepare_runtime();

} // namespace etfast::runner
