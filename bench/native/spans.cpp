// bench_spans: what one span costs in a tight loop, under each tracer.
// bench_spans NAME COUNT: only that contender, COUNT spans, for callgrind.
#include "counter_tracer.hpp"
#include "measure.hpp"

#include <atomic>
#include <cstring>
#include <thread>
#include <unistd.h>

#ifdef WITH_TRACY
#include <tracy/Tracy.hpp>
#endif
#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_DEFINE
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#include "lttng_probes.h"
#endif

namespace {

constexpr uint32_t kBatch = 2000, kRounds = 3000;
constexpr const char *kName = "native_call_add.out";

template <typename Span> double per_span(Span span) {
  return bench::time_ns([&] {
           for (uint32_t i = 0; i < kBatch; i++)
             span(i);
         }) /
         kBatch;
}

// Each batch is one run. Memory grows as it begins, which is not timed, as it is no part of a run.
struct Recorder {
  explicit Recorder(const etf_host_config &config = {}) {
    if (etf_recorder_open(&state, &config) != ETF_OK)
      std::abort();
    name = etf_name_register(&state, kName);
  }
  Recorder(const Recorder &) = delete;
  Recorder &operator=(const Recorder &) = delete;
  ~Recorder() {
    if (etf_recorder_status(&state) != ETF_OK)
      std::abort();
    etf_recorder_close(&state);
  }

  double registered() {
    etf_block_begin(&state, "Execute", ETF_BLOCK_RUN);
    return per_span([this, id = name](uint32_t) {
      etf_span_end(&state, etf_span_begin_registered(&state, id));
    });
  }

  double with_string(const char *text) {
    etf_block_begin(&state, "Execute", ETF_BLOCK_RUN);
    return per_span([this, text](uint32_t) {
      etf_span_end(&state, etf_span_begin(&state, bench::opaque(text)));
    });
  }

  etf_recorder state;
  etf_name name;
};

double through_interface(executorch::runtime::EventTracer &object) {
  auto *tracer = bench::opaque(&object);
  tracer->create_event_block("Execute");
  return per_span([tracer](uint32_t i) {
    tracer->set_chain_debug_handle(0, i);
    tracer->end_profiling(tracer->start_profiling(kName));
  });
}

double two_counter_reads() {
  return per_span([](uint32_t) {
    const uint64_t start = etf_detail_read_counter(), end = etf_detail_read_counter();
    asm volatile("" : : "r"(start), "r"(end));
  });
}

// Records while a second thread does so too. That thread rests otherwise.
double beside_another_thread(Recorder &own, Recorder &other) {
  std::atomic<int> stage{0};
  std::thread neighbour([&] {
    for (stage = 1; stage == 1;)
      other.registered();
  });
  while (stage == 0)
    std::this_thread::yield();
  own.registered();
  const double cost = own.registered();
  stage = 2;
  neighbour.join();
  return cost;
}

void add_other_tracers([[maybe_unused]] std::vector<bench::Contender> &contenders) {
#ifdef WITH_TRACY
  contenders.push_back(
      {"tracy", [] { return per_span([](uint32_t) { ZoneScopedN("native_call_add.out"); }); }});
#endif
#ifdef WITH_LTTNG
  if (lttng_ust_tracepoint_enabled(etfast_bench, begin))
    contenders.push_back({"lttng", [] {
                            return per_span([](uint32_t i) {
                              lttng_ust_tracepoint(etfast_bench, begin, i);
                              lttng_ust_tracepoint(etfast_bench, end);
                            });
                          }});
#endif
}

} // namespace

int main(int count, char **words) {
  executorch::runtime::pal_init();
  const std::string log_path = "bench-" + std::to_string(getpid()) + ".log";
  etf_host_config limited = {};
  limited.recorder.size_bytes = 16 << 20;
  etf_host_config mapped = limited;
  mapped.log_path = log_path.c_str();
  Recorder registered, literal, changing, ring(limited), in_file(mapped), own(limited),
      other(limited);
  unlink(log_path.c_str());
  for (Recorder *bounded : {&ring, &in_file, &own, &other})
    etf_set_keep_last(&bounded->state, ETF_AS_MANY_AS_FIT);
  etfast::DeferredETDumpGen adapter;
  executorch::etdump::ETDumpGen stock;
  bench::CounterOnlyTracer counter_only;
  const std::string text = kName;

  std::vector<bench::Contender> contenders = {
      {"two_counter_reads", two_counter_reads},
      {"c_registered", [&] { return registered.registered(); }},
      {"c_literal", [&] { return literal.with_string(kName); }},
      {"c_heap_string", [&] { return changing.with_string(text.c_str()); }},
      {"c_ring", [&] { return ring.registered(); }},
      {"c_mapped_log", [&] { return in_file.registered(); }},
      {"virtual_counter_only", [&] { return through_interface(counter_only); }},
      {"adapter", [&] { return through_interface(adapter); }},
      {"etdumpgen", [&] { return through_interface(stock); }}};
  add_other_tracers(contenders);
  if (count == 3) {
    for (const auto &contender : contenders)
      for (size_t done = 0;
           contender.name == words[1] && done < std::strtoul(words[2], nullptr, 10); done += kBatch)
        contender.sample();
    return 0;
  }
  bench::race("span_ns", contenders, kRounds);
  std::vector<bench::Contender> threads = {
      {"one_thread", [&] { return own.registered(); }},
      {"two_threads", [&] { return beside_another_thread(own, other); }}};
  bench::race("threads_ns", threads, kRounds / 10);
}
