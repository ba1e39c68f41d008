// hard_host MODEL.pte STEP...: a program with no tracer, which takes these steps in turn.
//   load          loads the model
//   own-tracer    the same, with an ETDumpGen of its own
//   NUMBER        runs it that many times
//   step          runs it once through Method::step
//   quit          ends without its exit handlers
//   peak          prints its peak resident memory, in KiB
//   drop-root     becomes the user nobody
//   fork          goes on in a child, and waits for that
//   plugin        opens a plugin, and prints how many blocks its own tracer has recorded
//   deep-plugin   the same, with RTLD_DEEPBIND
#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // Method::step is experimental.

namespace {

using executorch::extension::Module;

const char *model_path;
std::unique_ptr<Module> module;

void require(bool worked, const char *what) {
  if (!worked) {
    std::perror(what);
    std::exit(1);
  }
}

void load(std::unique_ptr<executorch::runtime::EventTracer> tracer) {
  module = std::make_unique<Module>(model_path, Module::LoadMode::File, std::move(tracer));
  require(module->load_forward() == executorch::runtime::Error::Ok, "load");
}

executorch::extension::TensorPtr make_input() {
  const auto planned = module->method_meta("forward")->input_tensor_meta(0);
  return executorch::extension::zeros({planned->sizes().begin(), planned->sizes().end()},
                                      planned->scalar_type());
}

void run(long count) {
  const auto input = make_input();
  while (count--)
    require(module->forward(input).ok(), "run");
}

void step_through() {
  using executorch::runtime::Error;
  const auto input = make_input();
  executorch::runtime::Method &method = *module->method("forward").get();
  require(method.set_input(input, 0) == Error::Ok, "set the input");
  while (method.step() == Error::Ok) {
  }
  require(method.reset_execution() == Error::Ok, "step");
}

void print_peak() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (word == "VmHWM:" && status >> word)
      std::puts(word.c_str());
}

void drop_root() {
  constexpr int kNobody = 65534;
  require(setgid(kNobody) == 0 && setuid(kNobody) == 0, "drop root");
}

void go_on_in_child() {
  int status = 0;
  if (fork() != 0)
    std::exit(wait(&status) < 0 || status != 0);
}

void call_plugin(int flags) {
  void *plugin = dlopen(PLUGIN_FOLDER "/libplugin_with_tracer.so", RTLD_NOW | flags);
  void *profile = plugin ? dlsym(plugin, "profile") : nullptr;
  if (!profile)
    std::exit(1);
  std::printf("%zu\n", reinterpret_cast<size_t (*)(const char *)>(profile)(model_path));
}

} // namespace

int main(int count, char **words) try {
  model_path = count > 1 ? words[1] : "";
  const std::map<std::string, std::function<void()>> steps = {
      {"load", [] { load(nullptr); }},
      {"own-tracer", [] { load(std::make_unique<executorch::etdump::ETDumpGen>()); }},
      {"plugin", [] { call_plugin(0); }},
      {"deep-plugin", [] { call_plugin(RTLD_DEEPBIND); }},
      {"step", step_through},
      {"quit", [] { _exit(0); }},
      {"drop-root", drop_root},
      {"fork", go_on_in_child},
      {"peak", print_peak}};
  for (int i = 2; i < count; i++)
    if (const long runs = std::strtol(words[i], nullptr, 10))
      run(runs);
    else
      steps.at(words[i])();
} catch (const std::exception &) {
  return 2;
}
