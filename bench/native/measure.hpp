// Interleaved measurement, and results as JSON lines for the Python driver.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace bench {

template <typename Work> double time_ns(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

struct Contender {
  std::string name;
  std::function<double()> sample; // Does its own set-up, and returns what it timed.
  std::vector<double> samples = {};
};

inline void report(const std::string &group, const std::string &name, std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const auto at = [&](double share) {
    return samples[static_cast<size_t>(share * static_cast<double>(samples.size() - 1))];
  };
  std::printf(
      R"({"group": "%s", "name": "%s", "samples": %zu, "mean": %.4f, "p25": %.4f, "p50": %.4f, "p75": %.4f, "p999": %.4f})"
      "\n",
      group.c_str(), name.c_str(), samples.size(),
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size()),
      at(0.25), at(0.5), at(0.75), at(0.999));
  std::fflush(stdout);
}

// Each round runs every contender once, in a new order, so that all meet the same noise.
inline void race(const std::string &group, std::vector<Contender> &contenders, size_t rounds) {
  std::mt19937 random(1);
  std::vector<size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  const size_t warmup = std::min<size_t>(rounds / 10 + 1, 8);
  for (size_t round = 0; round < warmup + rounds; round++) {
    std::shuffle(order.begin(), order.end(), random);
    for (const size_t index : order) {
      const double sample = contenders[index].sample();
      if (round >= warmup)
        contenders[index].samples.push_back(sample);
    }
  }
  for (const Contender &contender : contenders)
    report(group, contender.name, contender.samples);
}

// A line for each contender, and a column for each round.
inline void save_samples(const std::vector<Contender> &contenders, const std::string &path) {
  std::ofstream file(path);
  for (const Contender &contender : contenders) {
    file << contender.name;
    for (const double sample : contender.samples)
      file << ' ' << sample;
    file << '\n';
  }
}

// Hides where a pointer came from, so that calls through it stay virtual.
template <typename T> T *opaque(T *pointer) {
  asm volatile("" : "+r"(pointer));
  return pointer;
}

} // namespace bench
