// bench_models MODEL.pte ROUNDS FOLDER [TRACER...]: one model under each tracer, or under those
// named, interleaved in one process. Each tracer keeps all its runs, and its dump is saved in
// FOLDER.
#include "counter_tracer.hpp"
#include "measure.hpp"

#include "swappable_tracer.hpp"

using etfast::DeferredETDumpGen;

using executorch::etdump::ETDumpGen;

namespace {

template <typename Tracer>
void save_dump(const std::string &name, Tracer &tracer, const std::string &folder) {
  etfast::ETDumpResult dump = {};
  bench::report("write_ns", name, {bench::time_ns([&] { dump = tracer.get_etdump_data(); })});
  bench::report("dump_bytes", name, {static_cast<double>(dump.size)});
  std::ofstream(folder + "/" + name + ".etdp", std::ios::binary)
      .write(static_cast<const char *>(dump.buf), static_cast<std::streamsize>(dump.size));
  std::free(dump.buf);
}

double log_bytes_per_run(DeferredETDumpGen &tracer) {
  double size_bytes = 0;
  const auto count = [](void *sum, const void * /*data*/, size_t bytes) {
    *static_cast<double *>(sum) += static_cast<double>(bytes);
    return ETF_OK;
  };
  const etf_stream stream = {count, &size_bytes};
  etf_write_log(tracer.recorder(), &stream);
  return size_bytes / static_cast<double>(std::max<size_t>(tracer.get_num_blocks(), 1));
}

double resident_bytes() {
  double size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * 4096;
}

template <typename Tracer>
void measure_memory(const char *name, bench::SwappableModel &model, size_t runs) {
  const double before = resident_bytes();
  Tracer tracer;
  for (size_t run = 0; run < runs; run++)
    model.under (&tracer)();
  bench::report("held_bytes_per_run", name,
                {(resident_bytes() - before) / static_cast<double>(runs)});
}

} // namespace

int main(int count, char **words) {
  if (count < 4)
    return 2;
  const size_t rounds = std::strtoul(words[2], nullptr, 10);
  etfast::runner::prepare_runtime();
  etfast::Options pal_clock;
  pal_clock.force_pal_clock = true;
  ETDumpGen stock;
  DeferredETDumpGen loader, standard, on_pal(pal_clock), every_2, every_8, no_detail, kernels,
      ordered;
  bench::CounterOnlyTracer counter_only;
  every_2.set_profile_every(2);
  every_8.set_profile_every(8);
  no_detail.set_profile_every(UINT32_MAX);
  kernels.set_profiling_level(ETF_PROFILE_KERNELS);
  ordered.set_ordered_clock(true);

  bench::SwappableModel model(words[1], loader);
  std::vector<bench::Contender> contenders = {{"none", model.under(nullptr)},
                                              {"counter_only", model.under(&counter_only)},
                                              {"etdumpgen", model.under(&stock)},
                                              {"etfast", model.under(&standard)},
                                              {"etfast_kernels", model.under(&kernels)},
                                              {"etfast_ordered", model.under(&ordered)},
                                              {"etfast_pal", model.under(&on_pal)},
                                              {"etfast_every_2", model.sampled_by(every_2)},
                                              {"etfast_every_8", model.sampled_by(every_8)},
                                              {"etfast_no_detail", model.sampled_by(no_detail)}};
  const auto is_unwanted = [&](const bench::Contender &contender) {
    return count > 4 && std::find(words + 4, words + count, contender.name) == words + count;
  };
  contenders.erase(std::remove_if(contenders.begin(), contenders.end(), is_unwanted),
                   contenders.end());
  bench::race("latency_ns", contenders, rounds);
  bench::report("log_bytes_per_run", "etfast_kernels", {log_bytes_per_run(kernels)});
  save_dump("etdumpgen", stock, words[3]);
  save_dump("etfast", standard, words[3]);
  save_dump("etfast_kernels", kernels, words[3]);
  save_dump("etfast_ordered", ordered, words[3]);
  save_dump("etfast_every_2", every_2, words[3]);
  save_dump("etfast_every_8", every_8, words[3]);
  if (rounds >= 1000) {
    measure_memory<DeferredETDumpGen>("etfast", model, rounds);
    measure_memory<ETDumpGen>("etdumpgen", model, rounds);
  }
}
