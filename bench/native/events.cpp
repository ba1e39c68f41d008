// bench_events: tensors, delegate events and allocations beside ETDumpGen, and writing a dump.
#include "measure.hpp"

#include <etfast/executorch.hpp>

#include <malloc.h>

using executorch::runtime::EValue;
using executorch::runtime::EventTracer;

namespace {

constexpr size_t kMiB = 1 << 20;

struct FloatTensor {
  explicit FloatTensor(size_t size_bytes)
      : data(size_bytes / 4, 1.0F), sizes{1, static_cast<int32_t>(data.size())},
        strides{sizes[1], 1} {}

  std::vector<float> data;
  int32_t sizes[2], strides[2];
  uint8_t dim_order[2] = {0, 1};
  executorch::aten::TensorImpl impl{
      executorch::aten::ScalarType::Float, 2, sizes, data.data(), dim_order, strides};
  EValue value{executorch::aten::Tensor(&impl)};
};

// Each sample is one block of `batch` events, with the debug buffer emptied before it.
template <typename Event>
void race_event(const char *group, uint32_t batch, size_t rounds, std::vector<uint8_t> &buffer,
                Event event, std::vector<bench::Contender> contenders = {}) {
  executorch::etdump::ETDumpGen stock;
  etfast::DeferredETDumpGen deferred;
  const auto sample = [&](auto &object) {
    object.set_debug_buffer({buffer.data(), buffer.size()});
    EventTracer *tracer = bench::opaque<EventTracer>(&object);
    tracer->create_event_block("Execute");
    tracer->track_allocator("planned");
    return bench::time_ns([&] {
             for (uint32_t i = 0; i < batch; i++)
               event(*tracer, i);
           }) /
           batch;
  };
  contenders.push_back({"etdumpgen", [&] { return sample(stock); }});
  contenders.push_back({"etfast", [&] { return sample(deferred); }});
  bench::race(group, contenders, rounds);
  if (deferred.status() != ETF_OK)
    std::abort();
}

void race_writing() {
  etfast::DeferredETDumpGen tracer;
  for (int run = 0; run < 300; run++) {
    tracer.create_event_block("Execute");
    for (uint32_t i = 0; i < 2000; i++)
      tracer.end_profiling(
          tracer.start_profiling(i % 2 ? "OPERATOR_CALL" : "native_call_add.out", 0, i / 2));
  }
  const auto model = tracer.get_etdump_data();
  size_t size_bytes = 0;
  const auto into_fresh_memory = [&](auto write) {
    void *memory = std::malloc(model.size);
    const double time = bench::time_ns([&] { write(bench::opaque(memory)); });
    std::free(memory);
    return time;
  };
  std::vector<bench::Contender> contenders = {
      {"memcpy",
       [&] {
         return into_fresh_memory([&](void *to) { std::memcpy(to, model.buf, model.size); });
       }},
      {"etfast", [&] {
         return into_fresh_memory(
             [&](void *to) { etf_write_memory(tracer.recorder(), to, model.size, &size_bytes); });
       }}};
  // Otherwise malloc learns to keep the block, and it is fresh no more.
  mallopt(M_MMAP_THRESHOLD, kMiB);
  bench::race("write_ns", contenders, 40);
  std::free(model.buf);
}

} // namespace

int main() {
  executorch::runtime::pal_init();
  race_writing();
  std::vector<uint8_t> buffer(17 * kMiB);
  const FloatTensor small(64), large(kMiB);
  const auto log = [](const FloatTensor &tensor) {
    return [&tensor](EventTracer &tracer, uint32_t) {
      (void)tracer.log_evalue(tensor.value,
                              executorch::runtime::LoggedEValueType::kIntermediateOutput);
    };
  };
  race_event("tensor_64_ns", 1000, 1000, buffer, log(small));

  uint8_t *aligned = buffer.data() + (0 - reinterpret_cast<uintptr_t>(buffer.data())) % 64;
  const auto copy = [&] {
    return bench::time_ns([&] {
             for (size_t i = 0; i < 16; i++)
               std::memcpy(bench::opaque(aligned + i * kMiB), large.data.data(),
                           *bench::opaque(&kMiB));
           }) /
           16;
  };
  race_event("tensor_1m_ns", 16, 500, buffer, log(large), {{"memcpy", copy}});

  std::vector<std::string> names;
  for (int i = 1; i <= 16; i++)
    names.push_back("Fully Connected (NC, F32) GEMM #" + std::to_string(i));
  race_event("delegate_ns", 1000, 1000, buffer, [&](EventTracer &tracer, uint32_t i) {
    tracer.log_profiling_delegate(names[i % 16].c_str(), -1, i + 1, i + 2);
  });
  race_event("allocation_ns", 1000, 1000, buffer,
             [](EventTracer &tracer, uint32_t i) { tracer.track_allocation(1, i + 1); });
}
