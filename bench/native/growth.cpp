// bench_growth growing|reserved: what a growing log costs its caller, before each run's span
// and inside it. The runs have the chain's size and pace.
#include "measure.hpp"

#include <etfast/etfast.h>

int main(int count, char **words) {
  constexpr int kRuns = 1000, kSpans = 2000;
  constexpr auto kPause = std::chrono::microseconds(100);
  if (count != 2)
    return 2;
  const std::string mode = words[1];
  static etf_recorder recorder;
  etf_recorder_open(&recorder, nullptr);
  etf_recorder_reserve(&recorder, mode == "reserved" ? size_t{17} * kRuns * kSpans : 0);
  std::vector<bench::Contender> parts = {{"start", {}}, {"inside", {}}};
  for (int run = 0; run <= kRuns; run++) {
    const double start_ns = bench::time_ns([] { etf_run_begin(&recorder, "Execute"); });
    const double inside_ns = bench::time_ns([] {
      for (int span = 0; span < kSpans; span++)
        etf_span_end(&recorder, etf_span_begin(&recorder, "add"));
      etf_run_end(&recorder);
    });
    // The first run checks the clock.
    if (run) {
      parts[0].samples.push_back(start_ns);
      parts[1].samples.push_back(inside_ns);
    }
    const auto next = std::chrono::steady_clock::now() + kPause;
    while (std::chrono::steady_clock::now() < next) {
    }
  }
  bench::save_samples(parts, "samples.txt");
  return etf_recorder_status(&recorder) != ETF_OK;
}
