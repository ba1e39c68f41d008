// A plugin that makes an ETDumpGen of its own, runs the demo model with it, and takes its dump.
#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>

#include <cstdlib>

using executorch::etdump::ETDumpGen;
using executorch::extension::Module;

// Returns how many blocks the dump has.
extern "C" __attribute__((visibility("default"))) size_t profile(const char *model_path) {
  auto owned = std::make_unique<ETDumpGen>();
  ETDumpGen &tracer = *owned;
  Module module(model_path, Module::LoadMode::File, std::move(owned));
  static uint8_t values[1 << 20];
  if (!tracer.set_debug_buffer({values, sizeof values}).ok())
    return 0;
  tracer.set_event_tracer_debug_level(
      executorch::runtime::EventTracerDebugLogLevel::kProgramOutputs);
  const auto tokens = executorch::extension::zeros({4}, executorch::aten::ScalarType::Long);
  for (int run = 0; run < 3; run++)
    if (!module.forward(tokens).ok())
      return 0;
  const size_t blocks = tracer.get_num_blocks();
  const auto dump = tracer.get_etdump_data();
  std::free(dump.buf);
  return dump.size ? blocks : 0;
}
