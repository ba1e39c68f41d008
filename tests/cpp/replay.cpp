// replay SEEDS FOLDER: plays each seed's random calls into ETDumpGen and into the adapter, under a
// clock that advances with every reading, and saves both dumps, debug buffers and return values.
// The calls stay within what ETDumpGen survives.
#include "support.hpp"

#include <fstream>
#include <random>
#include <string>

namespace {

using namespace support;
using executorch::aten::Tensor;

std::mt19937_64 clock_steps; // NOLINT(*-throwing-static-initialization): it cannot throw.
uint64_t ticks;

et_timestamp_t scripted_clock() {
  return ticks += clock_steps() % 50 ? clock_steps() % 1000 : clock_steps() >> 28;
}

struct DropOddIds final : runtime::EventTracerFilterBase {
  runtime::Result<bool> filter(const char *name, int32_t id) override {
    if (id == 13)
      return runtime::Error::NotFound;
    return name ? name[0] == 'x' : id % 2 == 1;
  }
};

template <typename Tracer> class Player {
public:
  Player(uint64_t seed, Tracer &tracer) : random_(seed), tracer_(tracer) {}

  std::string play() {
    for (uint64_t blocks = 1 + below(4); blocks--;)
      play_block();
    return results_ + " blocks " + std::to_string(tracer_.get_num_blocks()) + " used " +
           std::to_string(tracer_.get_data_sink()->get_used_bytes());
  }

private:
  uint64_t below(uint64_t limit) { return random_() % limit; }

  // Always in the same buffer.
  const char *name() {
    static const char *const stems[] = {"OPERATOR_CALL", "native_call_add.out", "x",
                                        "畳み込み",      "a \"b\"\n",           ""};
    const char *stem = stems[below(6)];
    std::snprintf(name_, sizeof name_, below(2) ? "%s" : "%s #%d", stem,
                  static_cast<int>(below(5)));
    return name_;
  }

  std::pair<const char *, int32_t> delegate_id() {
    if (below(2))
      return {name(), -1};
    return {nullptr, static_cast<int32_t>(below(2) ? below(16) : random_() & ~uint64_t{1})};
  }

  OwnedTensor tensor() {
    static const ScalarType types[] = {ScalarType::Byte,   ScalarType::Char, ScalarType::Short,
                                       ScalarType::Int,    ScalarType::Long, ScalarType::Float,
                                       ScalarType::Double, ScalarType::Bool, ScalarType::Bits16,
                                       ScalarType::UInt16};
    std::vector<int32_t> sizes(below(4));
    for (int32_t &size : sizes)
      size = static_cast<int32_t>(below(4));
    const ScalarType type = types[below(10)];
    return {type, sizes, below(2) == 0};
  }

  void note(const runtime::Result<bool> &result) {
    if (result.ok())
      results_ += result.get() ? "t" : "f";
    else
      results_ += "e" + std::to_string(static_cast<int>(result.error()));
  }

  template <typename Value> void log(const Value &value, const runtime::EValue &evalue) {
    if (below(2)) {
      note(tracer_.log_evalue(evalue, below(2) ? runtime::LoggedEValueType::kProgramOutput
                                               : runtime::LoggedEValueType::kIntermediateOutput));
      return;
    }
    const auto [text, id] = delegate_id();
    note(tracer_.log_intermediate_output_delegate(text, id, value));
  }

  void log_value() {
    const OwnedTensor owned[] = {tensor(), tensor(), tensor()};
    Tensor tensors[] = {owned[0].tensor(), owned[1].tensor(), owned[2].tensor()};
    runtime::EValue boxed[] = {tensors[0], tensors[1], tensors[2]},
                    *pointers[] = {&boxed[0], &boxed[1], &boxed[2]};
    const size_t count = below(4);
    runtime::BoxedEvalueList<Tensor> list(pointers, tensors, static_cast<int>(count));
    const auto number = static_cast<int64_t>(random_());
    switch (below(5)) {
    case 0:
      return log(tensors[0], boxed[0]);
    case 1:
      return log(runtime::ArrayRef<Tensor>(tensors, count), runtime::EValue(&list));
    case 2:
      return log(static_cast<int>(number), runtime::EValue(number));
    case 3:
      return log(number % 2 == 0, runtime::EValue(number % 2 == 0));
    default:
      return log(static_cast<double>(number % 999) / 8,
                 runtime::EValue(static_cast<double>(number % 999) / 8));
    }
  }

  void play_delegate(int depth) {
    const std::string metadata(below(3) ? 0 : below(20), 'm');
    const auto [text, id] = delegate_id();
    if (below(2)) {
      const uint64_t start = below(2) ? 0 : random_();
      tracer_.log_profiling_delegate(text, id, start, random_(), metadata.data(), metadata.size());
      return;
    }
    const auto entry = tracer_.start_profiling_delegate(text, id);
    play_calls(depth + 1);
    tracer_.end_profiling_delegate(entry, metadata.empty() ? nullptr : metadata.data(),
                                   metadata.size());
  }

  void play_span(int depth) {
    const char *text = nullptr;
    if (below(10))
      text = below(2) ? "Method::execute" : name();
    const auto chain = static_cast<int32_t>(below(3) ? -1 : static_cast<int>(below(3)));
    const auto entry = tracer_.start_profiling(text, chain, static_cast<uint32_t>(random_()));
    play_calls(depth + 1);
    if (below(20))
      tracer_.end_profiling(entry);
  }

  void play_calls(int depth) {
    for (uint64_t calls = depth > 3 ? 0 : below(depth ? 4 : 25); calls--;) {
      const uint64_t kind = below(9), number = random_();
      if (kind < 3)
        play_span(depth);
      else if (kind == 3)
        play_delegate(depth);
      else if (kind < 6)
        log_value();
      else if (kind == 6)
        tracer_.track_allocation(static_cast<uint32_t>(below(3)), number);
      else if (kind == 7)
        tracer_.set_chain_debug_handle(static_cast<int32_t>(below(4)) - 1,
                                       static_cast<uint32_t>(below(5) ? number % 9 : number));
      else
        tracer_.set_delegation_intermediate_output_filter(below(2) ? &filter_ : nullptr);
    }
  }

  void play_block() {
    const char *text = "Execute";
    if (!below(4))
      text = below(2) ? "Default" : name();
    tracer_.create_event_block(text);
    const uint64_t allocators = below(2) ? 0 : below(4);
    for (uint64_t i = 0; i < allocators; i++)
      results_ += std::to_string(tracer_.track_allocator(name()));
    if (allocators)
      tracer_.track_allocation(1, 1);
    play_calls(0);
  }

  std::mt19937_64 random_;
  Tracer &tracer_;
  DropOddIds filter_;
  char name_[64] = "";
  std::string results_;
};

void save(const std::string &path, const void *data, size_t size_bytes) {
  std::ofstream(path, std::ios::binary)
      .write(static_cast<const char *>(data), static_cast<std::streamsize>(size_bytes));
}

template <typename Tracer> void replay(uint64_t seed, const std::string &stem) {
  static uint8_t memory[1 << 20], tensors[1 << 18];
  const bool is_static = seed % 3 == 0;
  Tracer tracer(is_static ? runtime::Span<uint8_t>(memory + seed % 8, sizeof memory - 8)
                          : runtime::Span<uint8_t>());
  if (seed % 4 == 0) {
    tracer.create_event_block("from before");
    tracer.track_allocation(1, 1);
    if (seed % 8)
      tracer.reset();
    else if (void *dump = tracer.get_etdump_data().buf; !is_static)
      std::free(dump);
    // ETDumpGen would drop its sink with the next block.
    tracer.reset();
  }
  std::fill(std::begin(tensors), std::end(tensors), 0xee);
  (void)tracer.set_debug_buffer({tensors + seed % 5, sizeof tensors - 5});
  clock_steps.seed(seed);
  ticks = seed % 2 ? 0 : uint64_t{1} << 62;
  const std::string results =
      Player<Tracer>(seed, tracer).play() + " static " + std::to_string(tracer.is_static_etdump());
  const executorch::etdump::ETDumpResult dump = tracer.get_etdump_data();
  save(stem + ".etdp", dump.buf, dump.size);
  save(stem + ".bin", tensors, tracer.get_data_sink()->get_used_bytes() + 64);
  save(stem + ".txt", results.data(), results.size());
  if (!is_static)
    std::free(dump.buf);
}

} // namespace

int main(int count, char **words) {
  if (count != 3)
    return 2;
  use_pal_clock(scripted_clock);
  for (uint64_t seed = 0; seed < std::strtoul(words[1], nullptr, 10); seed++) {
    const std::string stem = std::string(words[2]) + "/" + std::to_string(seed);
    replay<executorch::etdump::ETDumpGen>(seed, stem + "_stock");
    replay<etfast::DeferredETDumpGen>(seed, stem + "_etfast");
  }
}
