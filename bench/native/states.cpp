// bench_states CHAIN.pte ROUNDS: the chain under tracers of rising cost, with every sample saved,
// so that the rounds can be sorted by the machine's state.
#include "counter_tracer.hpp"
#include "measure.hpp"
#include "sketch_tracers.hpp"
#include "swappable_tracer.hpp"

int main(int count, char **words) {
  if (count != 3)
    return 2;
  etfast::runner::prepare_runtime();
  executorch::etdump::ETDumpGen stock;
  etfast::DeferredETDumpGen loader, standard, kernels, ordered;
  bench::EmptyTracer empty;
  bench::CounterOnlyTracer counter_only;
  bench::UncheckedTracer unchecked;
  bench::UncheckedKernelTracer unchecked_kernels;
  kernels.set_profiling_level(ETF_PROFILE_KERNELS);
  ordered.set_ordered_clock(true);
  bench::SwappableModel model(words[1], loader);
  std::vector<bench::Contender> contenders = {
      {"none", model.under(nullptr)},
      {"empty_calls", model.under(&empty)},
      {"counter_only", model.under(&counter_only)},
      {"unchecked", model.under(&unchecked)},
      {"unchecked_kernels", model.under(&unchecked_kernels)},
      {"etfast", model.under(&standard)},
      {"etfast_kernels", model.under(&kernels)},
      {"etfast_ordered", model.under(&ordered)},
      {"etdumpgen", model.under(&stock)}};
  bench::race("latency_ns", contenders, std::strtoul(words[2], nullptr, 10));
  bench::save_samples(contenders, "samples.txt");
}
