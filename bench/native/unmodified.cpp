// bench_unmodified MODEL.pte ROUNDS: a program that knows only ExecuTorch's ETDumpGen, to be run
// with and without `etfast record`.
#include "measure.hpp"
#include "swappable_tracer.hpp"

#include <executorch/devtools/etdump/etdump_flatcc.h>

int main(int count, char **words) {
  if (count != 3)
    return 2;
  etfast::runner::prepare_runtime();
  executorch::etdump::ETDumpGen tracer;
  bench::SwappableModel model(words[1], tracer);
  std::vector<bench::Contender> contenders = {{"none", model.under(nullptr)},
                                              {"etdumpgen", model.under(&tracer)}};
  bench::race("latency_ns", contenders, std::strtoul(words[2], nullptr, 10));
  bench::save_samples(contenders, "samples.txt");
}
