// bench_true_latency MODEL.pte PHASES: a model with no tracer, and its twin under ETDumpGen, which
// `etfast record` replaces. Also what it costs to learn which run is next.
#include "measure.hpp"
#include "runner/model.hpp"

#include <etfast/executorch.hpp>
#include <etfast/executorch_method.hpp>

namespace {

constexpr int kRunsInPhase = 20, kBlocksInSample = 200;

double block_ns(const executorch::runtime::Method *method) {
  static etfast::DeferredETDumpGen tracer;
  tracer.reset();
  tracer.set_profile_every(2);
  tracer.set_method(nullptr);
  const double all_ns = bench::time_ns([&] {
    for (int i = 0; i < kBlocksInSample; i++) {
      if (method)
        etfast::set_method(tracer.recorder(), *method);
      tracer.create_event_block("Execute");
    }
  });
  return all_ns / kBlocksInSample;
}

} // namespace

int main(int count, char **words) {
  if (count != 3)
    return 2;
  etfast::runner::prepare_runtime();
  executorch::etdump::ETDumpGen tracer;
  const etf_method_plan plan = etfast::runner::plan_for(words[1]);
  etfast::runner::Model untraced(plan, nullptr), traced(plan, &tracer);
  std::vector<double> latencies_us;
  for (long phases = std::strtol(words[2], nullptr, 10); phases > 0; phases--) {
    for (int i = 0; i < kRunsInPhase; i++)
      latencies_us.push_back(untraced.run());
    for (int i = 0; i < kRunsInPhase; i++)
      traced.run();
  }
  bench::report("latency_us", "none", latencies_us);
  std::vector<bench::Contender> blocks = {
      {"plain", [] { return block_ns(nullptr); }},
      {"identified", [&] { return block_ns(&untraced.method()); }}};
  bench::race("block_ns", blocks, 200);
}
