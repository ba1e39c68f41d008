// bench_true_latency MODEL.pte PHASES [etdumpgen]: one method on one thread, which takes turns with
// its tracer and with none. The tracer is an ETDumpGen, or the one that `etfast record` adds.
#include "measure.hpp"
#include "runner/model.hpp"
#include "runner/threads.hpp"

#include <etfast/executorch_method.hpp>

#include <dlfcn.h>

namespace {

using executorch::runtime::Error;
using executorch::runtime::Method;
using Execute = Error (*)(Method *);

constexpr int kRunsInPhase = 20;

// Method::execute from the runtime's own library, so that the baseline passes no hook.
Execute unhooked_execute() {
  Dl_info runtime;
  if (!dladdr(dlsym(RTLD_NEXT, "_ZNK10executorch7runtime6Method11inputs_sizeEv"), &runtime))
    std::abort();
  return reinterpret_cast<Execute>(
      dlsym(dlopen(runtime.dli_fname, RTLD_NOW), "_ZN10executorch7runtime6Method7executeEv"));
}

} // namespace

int main(int count, char **words) {
  if (count < 3)
    return 2;
  etfast::runner::prepare_runtime();
  etfast::runner::use_threads(1);
  executorch::etdump::ETDumpGen *stock = count > 3 ? new executorch::etdump::ETDumpGen : nullptr;
  etfast::runner::Model model(etfast::runner::plan_for(words[1]), stock);
  model.run();
  Method &method = model.method();
  auto *&attached = etfast::detail::tracer_in(method);
  std::vector<executorch::runtime::EValue> inputs = model.inputs();

  std::vector<double> untraced_ns, traced_ns;
  const auto phase = [&](auto *tracer, Execute execute, std::vector<double> &times_ns) {
    return [&, tracer, execute] {
      attached = tracer;
      double sum_ns = 0;
      for (int i = 0; i < kRunsInPhase; i++) {
        etfast::runner::require(method.set_inputs({inputs.data(), inputs.size()}), "set inputs");
        Error error = Error::Ok;
        sum_ns += times_ns.emplace_back(bench::time_ns([&] { error = execute(&method); }));
        etfast::runner::require(error, "run the model");
      }
      return sum_ns / kRunsInPhase;
    };
  };
  auto *const tracer = attached;
  const Execute hooked = [](Method *own) { return own->execute(); };
  std::vector<bench::Contender> contenders = {
      {"none", phase(decltype(tracer){}, unhooked_execute(), untraced_ns)},
      {"traced", phase(tracer, hooked, traced_ns)}};
  bench::race("phase_ns", contenders, std::strtoul(words[2], nullptr, 10));
  attached = tracer;
  bench::report("latency_ns", "none", untraced_ns);
  bench::report("latency_ns", "traced", traced_ns);
}
