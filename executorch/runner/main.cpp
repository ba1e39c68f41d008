// etfast-run: the ExecuTorch that this was built against, as the table that src/measure/runner.c
// drives.
#include "layout/layout.h"
#include "layout/package.h"
#include "measure/runtime.h"
#include "recording.hpp"
#include "runner/inner_values.hpp"
#include "runner/model.hpp"
#include "runner/threads.hpp"

#include <etfast/executorch.hpp>

#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/runtime/kernel/operator_registry.h>

#include <dlfcn.h>
#include <executorch/runtime/backend/interface.h>
#include <memory>
#include <string>
#include <unistd.h>

namespace {

// A C sink, for either tracer.
class TensorSink final : public executorch::etdump::DataSinkBase {
public:
  executorch::runtime::Result<size_t> write(const void *data, size_t size_bytes) override {
    uint64_t offset = 0;
    const etf_status status = target->write(target, data, size_bytes, &offset);
    if (status != ETF_OK)
      return etfast::detail::to_error(status);
    used_bytes_ = static_cast<size_t>(offset) + size_bytes;
    return static_cast<size_t>(offset);
  }
  size_t get_used_bytes() const override { return used_bytes_; }

  etf_sink *target = nullptr;

private:
  size_t used_bytes_ = 0;
};

} // namespace

struct etf_tracer {
  // The two classes have the same members, which are not virtual.
  template <typename Action> auto visit(Action action) {
    return ours ? action(*ours) : action(*stock);
  }

  TensorSink tensors;
  std::unique_ptr<etfast::DeferredETDumpGen> ours;
  std::unique_ptr<executorch::etdump::ETDumpGen> stock;
};

struct etf_loaded_model : etfast::runner::Model {
  using Model::Model;
  etfast::DeferredETDumpGen *sampler = nullptr;
};

namespace {

char version[ETF_PACKAGE_VERSION_BYTES], folder[4096];

void start(bool is_verbose) {
  // Another release's classes have other layouts, and using them would corrupt memory.
  Dl_info library;
  etf_error error;
  if (!dladdr(executorch::runtime::get_pal_impl(), &library))
    etf_die("cannot tell which ExecuTorch is loaded");
  etf_require(etf_layout_check(library.dli_fname, ETF_FOR_RUNNER, &error), &error);
  etf_package_version(library.dli_fname, version);
  etf_package_folder(library.dli_fname, folder, sizeof folder);
  etfast::runner::prepare_runtime(is_verbose);
  etfast::runner::register_inner_values_backend();
}

etf_tracer *open_tracer(etf_tracer_kind kind, const etf_recording *recording) {
  auto *tracer = new etf_tracer;
  if (kind == ETF_TRACER_ETFAST)
    tracer->ours = std::make_unique<etfast::DeferredETDumpGen>(
        recording ? etfast::to_options(*recording) : etfast::Options());
  else
    tracer->stock = std::make_unique<executorch::etdump::ETDumpGen>();
  return tracer;
}

etf_recorder *recorder_of(etf_tracer *tracer) {
  return tracer->ours ? tracer->ours->recorder() : nullptr;
}

void log_tensors(etf_tracer *tracer, etf_sink *sink) {
  tracer->tensors.target = sink;
  etfast::runner::tell_of_inner_values(recorder_of(tracer));
  tracer->visit([&](auto &one) {
    one.set_data_sink(&tracer->tensors);
    one.set_event_tracer_debug_level(
        executorch::runtime::EventTracerDebugLogLevel::kIntermediateOutputs);
  });
}

void *take_dump(etf_tracer *tracer, size_t *size_bytes) {
  const auto result = tracer->stock->get_etdump_data();
  *size_bytes = result.size;
  return result.buf;
}

void reset_tracer(etf_tracer *tracer) {
  tracer->visit([](auto &one) { one.reset(); });
}

etf_loaded_model *load(const etf_method_plan *plan, etf_tracer *tracer) {
  const auto as_base = [](auto &one) -> executorch::runtime::EventTracer * { return &one; };
  auto *model = new etf_loaded_model(*plan, tracer ? tracer->visit(as_base) : nullptr);
  model->sampler = tracer ? tracer->ours.get() : nullptr;
  return model;
}

} // namespace

int main(int count, char **words) try {
  etf_runtime runtime = {};
  runtime.start = start;
  runtime.version = version;
  runtime.folder = folder;
  // A wheel keeps its licence elsewhere.
  runtime.is_etfasts_copy = [] {
    return access((std::string(folder) + "/licences/executorch").c_str(), F_OK) == 0;
  };
  runtime.has_operator = [](const char *name) {
    etfast::runner::hold_messages();
    const bool is_there = executorch::runtime::registry_has_op_function(name);
    etfast::runner::drop_messages();
    return is_there;
  };
  runtime.has_backend = [](const char *id) {
    return executorch::runtime::get_backend_class(id) != nullptr;
  };
  runtime.load_library = etfast::runner::load_library;
  runtime.thread_count = etfast::runner::thread_count;
  runtime.set_thread_count = etfast::runner::use_threads;
  runtime.open_tracer = open_tracer;
  runtime.recorder_of = recorder_of;
  runtime.log_tensors = log_tensors;
  runtime.take_dump = take_dump;
  runtime.reset_tracer = reset_tracer;
  runtime.close_tracer = [](etf_tracer *tracer) { delete tracer; };
  runtime.load = load;
  runtime.feed = [](etf_loaded_model *model, uint32_t position, uint32_t token_count) {
    model->feed(position, token_count);
  };
  runtime.run = [](etf_loaded_model *model) { return model->run(model->sampler); };
  runtime.input = [](etf_loaded_model *model, size_t index, etf_tensor_view *view) {
    return model->describe(false, index, *view);
  };
  runtime.output = [](etf_loaded_model *model, size_t index, etf_tensor_view *view) {
    return model->describe(true, index, *view);
  };
  runtime.dynamic_value = [](etf_loaded_model *model, size_t index, etf_tensor_view *view) {
    return model->describe_dynamic(index, *view);
  };
  runtime.unload = [](etf_loaded_model *model) { delete model; };
  return etf_runner_main(&runtime, count, words);
} catch (const std::exception &error) {
  etf_die("cannot run the model, which may be damaged or too large: %s", error.what());
}
