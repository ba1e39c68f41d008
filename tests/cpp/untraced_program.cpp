// untraced_program MODEL.pte RUNS [THREADS [LOADS]]: a program with no tracer at all. Its threads
// share one Program, and each loads the method that many times. It fails if it sees a tracer, or
// if a method that cannot load does.
#include <executorch/extension/module/module.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // Module::method

using executorch::extension::Module;
using executorch::runtime::Error;

namespace {

bool serve(const std::shared_ptr<executorch::runtime::Program> &program, long runs) {
  Module module(program);
  auto method = module.method("forward");
  if (!method.ok() || method.get()->get_event_tracer())
    return false;
  int64_t tokens[4] = {};
  int32_t size = 4, stride = 1;
  uint8_t order = 0;
  executorch::aten::TensorImpl input(executorch::aten::ScalarType::Long, 1, &size, tokens, &order,
                                     &stride);
  for (long run = 0; run < runs; run++)
    if (method.get()->set_input(executorch::aten::Tensor(&input), 0) != Error::Ok ||
        method.get()->execute() != Error::Ok)
      return false;
  return true;
}

bool fails_to_load(const std::shared_ptr<executorch::runtime::Program> &program) {
  alignas(64) uint8_t too_few[256];
  Module cramped(program,
                 std::make_unique<executorch::runtime::MemoryAllocator>(sizeof too_few, too_few));
  return cramped.load_method("forward") != Error::Ok;
}

} // namespace

int main(int count, char **words) {
  const auto number = [&](int at) { return at < count ? std::strtol(words[at], nullptr, 10) : 1; };
  Module module(count > 1 ? words[1] : "");
  if (module.load() != Error::Ok || !fails_to_load(module.program()))
    return 1;
  std::atomic<bool> failed{false};
  std::vector<std::thread> threads(number(3));
  for (std::thread &thread : threads)
    thread = std::thread([&] {
      for (long load = 0; load < number(4); load++)
        if (!serve(module.program(), number(2)))
          failed = true;
    });
  for (std::thread &thread : threads)
    thread.join();
  return failed;
}
