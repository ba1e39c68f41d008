// The adapter, where ETDumpGen aborts or corrupts its dump. Built with neither RTTI nor exceptions.
#include "../c/harness.h"
#include "support.hpp"

#include <executorch/devtools/etdump/data_sinks/file_data_sink.h>

using namespace support;
using etfast::DeferredETDumpGen;
using runtime::EValue;

namespace {

void record_spans(runtime::EventTracer &tracer, int count) {
  tracer.create_event_block("Execute");
  while (count--)
    tracer.end_profiling(tracer.start_profiling("op"));
}

const etf_trace *take_dump(DeferredETDumpGen &tracer) {
  const executorch::etdump::ETDumpResult dump = tracer.get_etdump_data();
  const etf_trace *trace = read_dump(dump.buf, dump.size);
  if (!tracer.is_static_etdump())
    std::free(dump.buf);
  return trace;
}

} // namespace

TEST(a_small_or_full_static_buffer_counts_what_it_drops) {
  runtime::runtime_init();
  for (const size_t size_bytes : {size_t{1024}, size_t{4096}, size_t{131520}, size_t{256} << 10}) {
    std::vector<uint8_t> buffer(size_bytes);
    DeferredETDumpGen tracer({buffer.data(), buffer.size()});
    for (int run = 0; run < 100; run++)
      record_spans(tracer, 100);
    CHECK_EQ(tracer.status(), ETF_ERROR_FULL);
    const auto dump = tracer.get_etdump_data();
    CHECK(dump.buf >= buffer.data() &&
          static_cast<uint8_t *>(dump.buf) + dump.size <= buffer.data() + size_bytes);
    const etf_trace_info info = INFO(take_dump(tracer));
    CHECK_EQ(info.event_count + info.losses.dropped_events, 10000);
    CHECK(size_bytes < 256 << 10 || info.event_count > 2884);
  }
  uint8_t tiny[16];
  DeferredETDumpGen tracer({tiny, sizeof tiny});
  record_spans(tracer, 3);
  CHECK(!tracer.get_etdump_data().buf && tracer.status() == ETF_ERROR_FULL);
}

TEST(a_static_buffer_takes_a_large_block_again_and_again) {
  runtime::runtime_init();
  std::vector<uint8_t> buffer(2 << 20);
  DeferredETDumpGen tracer({buffer.data(), buffer.size()});
  for (int cycle = 0; cycle < 20; cycle++) {
    record_spans(tracer, 20000);
    CHECK_EQ(INFO(take_dump(tracer)).event_count, 20000);
  }
}

TEST(a_dump_can_be_taken_twice_and_the_next_block_starts_anew) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  CHECK(!tracer.get_etdump_data().buf && !tracer.get_etdump_data().size);
  record_spans(tracer, 5);
  CHECK_EQ(etf_uses_counter(tracer.recorder()), ETF_HAS_COUNTER);
  const auto first = tracer.get_etdump_data(), second = tracer.get_etdump_data();
  CHECK(first.buf && second.buf && first.buf != second.buf);
  CHECK(first.size == second.size && std::memcmp(first.buf, second.buf, first.size) == 0);
  std::free(first.buf);
  std::free(second.buf);
  record_spans(tracer, 2);
  CHECK(tracer.get_num_blocks() == 1 && INFO(take_dump(tracer)).event_count == 2);
}

TEST(values_that_cannot_be_stored_are_errors_and_losses) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  const OwnedTensor tensor(ScalarType::Float, {4});
  alignas(64) uint8_t small[20];
  runtime::ArrayRef<char> text("text", 4);
  runtime::ArrayRef<double> doubles;
  tracer.create_event_block("Execute");
  CHECK(tracer.log_evalue(EValue(tensor.tensor())).error() == runtime::Error::InvalidArgument);
  CHECK(tracer.set_debug_buffer({small, sizeof small}).ok());
  CHECK(tracer.log_evalue(EValue(tensor.tensor())).get());
  CHECK(tracer.log_evalue(EValue(tensor.tensor())).error() == runtime::Error::OutOfResources);
  CHECK(tracer.log_evalue(EValue(&text)).error() == runtime::Error::NotSupported);
  CHECK(tracer.log_evalue(EValue(&doubles)).error() == runtime::Error::NotSupported);
  CHECK(tracer.log_evalue(EValue()).get());
  const etf_trace_info info = INFO(take_dump(tracer));
  CHECK(info.event_count == 2 && info.losses.lost_values == 4);
}

TEST(any_sink_takes_any_dtype_and_stays_across_dumps_and_resets) {
  runtime::runtime_init();
  auto sink = executorch::etdump::FileDataSink::create("tensors.bin");
  DeferredETDumpGen tracer;
  tracer.set_data_sink(&sink.get());
  int64_t offset = 0;
  for (const ScalarType type :
       {ScalarType::Half, ScalarType::BFloat16, ScalarType::QInt8, ScalarType::Float8_e4m3fn}) {
    const OwnedTensor tensor(type, {2, 3});
    tracer.create_event_block("Execute");
    CHECK(tracer.log_evalue(EValue(tensor.tensor())).get() &&
          tracer.get_data_sink() == &sink.get());
    const etf_stored_value value = event_at(take_dump(tracer), 0, 0).value;
    etf_stored_tensor stored;
    CHECK(etf_value_tensor(&value, 0, &stored) && stored.dtype == static_cast<int32_t>(type) &&
          stored.offset == offset);
    offset += static_cast<int64_t>(tensor.bytes.size());
    if (type == ScalarType::BFloat16)
      tracer.reset();
  }
}

TEST(odd_blocks_and_entries_leave_a_valid_dump) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  tracer.create_event_block("Execute");
  const auto before_reset = tracer.start_profiling("old");
  tracer.reset();
  tracer.create_event_block(nullptr);
  CHECK_EQ(tracer.track_allocator(nullptr), 1);
  tracer.set_bundled_input_index(4);
  record_spans(tracer, 1);
  runtime::EventTracerEntry garbage, shifted = tracer.start_profiling("op");
  std::memset(&garbage, 0x5a, sizeof garbage);
  garbage.event_id += 1;
  shifted.event_id += 4;
  for (const auto &entry : {before_reset, garbage, shifted}) {
    tracer.end_profiling(entry);
    tracer.end_profiling_delegate(entry);
  }
  tracer.end_profiling({});
  const etf_trace *trace = take_dump(tracer);
  CHECK(INFO(trace).event_count == 1 && INFO(trace).losses.bad_calls == 8);
  CHECK(block_at(trace, 0).allocator_count == 1 && block_at(trace, 1).bundled_input_index == 4);
}

TEST(a_delegates_event_that_is_begun_or_ended_the_wrong_way_is_counted) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  tracer.set_chain_debug_handle(0, 1);
  record_spans(tracer, 1);
  tracer.end_profiling_delegate(tracer.start_profiling_delegate("both", 3));
  tracer.log_profiling_delegate("both", 3, 1, 2);
  tracer.end_profiling(tracer.start_profiling_delegate("named", -1));
  tracer.end_profiling(tracer.start_profiling_delegate(nullptr, 3));
  const etf_trace_info info = INFO(take_dump(tracer));
  CHECK(info.event_count == 1 && info.losses.bad_calls == 4);
}

TEST(the_shortest_path_keeps_each_spans_name_place_and_times) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  const char *const names[] = {"first", "second"};
  // Enough for the log to grow and move within the run.
  constexpr uint32_t kSpans = 30000;
  const uint64_t before = runtime::pal_current_ticks();
  tracer.create_event_block("Execute");
  for (uint32_t i = 0; i < kSpans; i++) {
    tracer.set_chain_debug_handle(static_cast<int32_t>(i % 4) - 1, i << 16);
    tracer.end_profiling(tracer.start_profiling(names[i % 3 % 2]));
  }
  const etf_trace *trace = take_dump(tracer);
  const uint64_t after = runtime::pal_current_ticks(), slack = (after - before) / 100 + 2000;
  uint64_t last_end = before - slack;
  for (uint32_t i = 0; i < kSpans; i++) {
    const etf_event event = event_at(trace, 0, i);
    CHECK(text_is(event.name, names[i % 3 % 2]) && event.chain == static_cast<int32_t>(i % 4) - 1 &&
          event.instruction == static_cast<int32_t>(i << 16));
    CHECK(last_end <= event.start_ticks && event.start_ticks <= event.end_ticks);
    last_end = event.end_ticks;
  }
  CHECK(last_end <= after + slack);
}

TEST(the_shortest_path_refuses_stale_entries_and_keeps_long_spans_whole) {
  runtime::runtime_init();
  DeferredETDumpGen tracer, other;
  for (DeferredETDumpGen *one : {&tracer, &other}) {
    one->set_chain_debug_handle(0, 7);
    record_spans(*one, 1);
  }
  const auto before_reset = tracer.start_profiling("op");
  tracer.reset();
  record_spans(tracer, 1);
  tracer.end_profiling(before_reset);
  tracer.end_profiling(other.start_profiling("op"));
  // It starts before the next block's base, so its start does not fit a short record.
  const auto across_blocks = tracer.start_profiling("op");
  record_spans(tracer, 0);
  tracer.end_profiling(across_blocks);
  const etf_trace *trace = take_dump(tracer);
  CHECK(INFO(trace).event_count == 2 && INFO(trace).losses.bad_calls == 2);
  const etf_event event = event_at(trace, 1, 0);
  CHECK(event.start_ticks <= event.end_ticks && event.end_ticks - event.start_ticks < 1000000000);
}

TEST(only_a_span_within_32_bits_of_the_base_ends_on_the_short_path) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  record_spans(tracer, 1);
  tracer.set_chain_debug_handle(0, 1);
  etf_recorder *recorder = tracer.recorder();
  const uint64_t window = UINT64_C(1) << 32;
  for (int trial = 0; trial < 1000; trial++) {
    auto entry = tracer.start_profiling("op");
    const uint64_t before = entry.start_time;
    // The base lies up to a window ahead or two behind, and the start likewise from there.
    const auto offset = [&] { return uint64_t{random_below(3 << 16)} * 65521 - window; };
    const uint64_t base = recorder->base = before - offset(), start = offset();
    entry.start_time = base + start;
    const auto *record = reinterpret_cast<etf_detail_short_span *>(recorder->cursor);
    const bool is_short = etfast::detail::try_end_entry(recorder, entry);
    const uint64_t least = before - base, most = etf_detail_read_counter() - base;
    if (is_short)
      CHECK(record->start == start && least <= record->end && record->end <= most);
    else
      CHECK(start > least || most >= window);
  }
}

TEST(a_span_without_a_name_is_recorded_on_the_inlined_path) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  for (int cycle = 0; cycle < 2; cycle++) {
    tracer.create_event_block("Execute");
    tracer.end_profiling(tracer.start_profiling(nullptr));
    CHECK(!event_at(take_dump(tracer), 0, 0).name.data);
  }
}

TEST(a_pal_clock_that_is_registered_later_is_used_exactly) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  record_spans(tracer, 1);
  use_pal_clock([] { return fake_ticks += 7; });
  fake_ticks = 100;
  record_spans(tracer, 1);
  const etf_event event = event_at(take_dump(tracer), 1, 0);
  CHECK(event.start_ticks == 107 && event.end_ticks == 114 && fake_ticks == 114);
}

namespace {

// Stands for a device, whose memory is the host's.
struct CountingDevice final : runtime::DeviceAllocator {
  using Index = runtime::etensor::DeviceIndex;
  runtime::Result<void *> allocate(size_t, Index, size_t) override {
    return runtime::Error::NotSupported;
  }
  void deallocate(void *, Index) override {}
  runtime::Error copy_host_to_device(void *, const void *, size_t, Index) override {
    return runtime::Error::NotSupported;
  }
  runtime::Error copy_device_to_host(void *to, const void *from, size_t size, Index) override {
    copies++;
    std::memcpy(to, from, size);
    return runtime::Error::Ok;
  }
  runtime::etensor::DeviceType device_type() const override {
    return runtime::etensor::DeviceType::CUDA;
  }
  int copies = 0;
};

} // namespace

TEST(a_tensor_on_a_device_is_fetched_only_if_it_is_wanted) {
  runtime::runtime_init();
  static CountingDevice device;
  runtime::register_device_allocator(&device);
  OwnedTensor owned(ScalarType::Byte, {4});
  executorch::aten::TensorImpl on_device(
      ScalarType::Byte, 1, owned.sizes.data(), owned.bytes.data(), owned.order.data(),
      owned.strides.data(), runtime::TensorShapeDynamism::STATIC, device.device_type());
  const executorch::aten::Tensor tensor(&on_device);
  alignas(64) uint8_t buffer[64] = {};
  DeferredETDumpGen tracer;
  CHECK(tracer.set_debug_buffer({buffer, sizeof buffer}).ok());
  CHECK_OK(tracer.set_capture_filter({"wanted", 0, 0, 0, 0}));
  record_spans(tracer, 1);
  CHECK(!tracer.log_evalue(EValue(tensor)).get());
  CHECK(!tracer.log_intermediate_output_delegate("other", -1, tensor).get());
  CHECK_EQ(device.copies, 0);
  CHECK(tracer.log_intermediate_output_delegate("wanted", -1, tensor).get());
  CHECK(device.copies == 1 && std::memcmp(buffer, owned.bytes.data(), 4) == 0);
}
