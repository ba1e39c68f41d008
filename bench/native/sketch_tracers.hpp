// Steps between no tracer and etfast, which show where its cost comes from.
#pragma once

#include <etfast/executorch.hpp>

namespace bench {

// The runtime's virtual calls, and nothing in them.
class EmptyTracer final : public etfast::DeferredETDumpGen {
public:
  void create_event_block(const char * /*name*/) override {}

  executorch::runtime::EventTracerEntry start_profiling(const char * /*name*/, int32_t /*chain*/,
                                                        uint32_t /*handle*/) override {
    return {};
  }

  void end_profiling(executorch::runtime::EventTracerEntry /*entry*/) override {}
};

// Stores 16 bytes a span, and checks nothing: not the name, the entry, the room, nor the length.
class UncheckedTracer : public etfast::DeferredETDumpGen {
public:
  void create_event_block(const char * /*name*/) override { cursor_ = words_; }

  executorch::runtime::EventTracerEntry start_profiling(const char *name, int32_t /*chain*/,
                                                        uint32_t /*handle*/) override {
    return etfast::detail::begin_entry(reinterpret_cast<uintptr_t>(name), *this);
  }

  void end_profiling(executorch::runtime::EventTracerEntry entry) override {
    const uint64_t end = etf_detail_read_counter();
    cursor_[0] = static_cast<uint64_t>(entry.event_id) + entry.debug_handle;
    cursor_[1] = static_cast<uint32_t>(entry.start_time) | end << 32;
    cursor_ += 2;
  }

private:
  uint64_t words_[2 * 4096] = {}; // Enough for a run of the chain.
  uint64_t *cursor_ = words_;
};

// The same for kernels alone. It takes every call for one around a kernel, and so loses prim ops.
class UncheckedKernelTracer final : public UncheckedTracer {
public:
  executorch::runtime::EventTracerEntry start_profiling(const char *name, int32_t chain,
                                                        uint32_t handle) override {
    if (name == call_text_)
      return etfast::detail::left_out_entry(*recorder());
    // The first span of an instruction is its call.
    if (!ETF_LIKELY(call_text_) && current_chain_id() == 0)
      call_text_ = name;
    return UncheckedTracer::start_profiling(name, chain, handle);
  }

  void end_profiling(executorch::runtime::EventTracerEntry entry) override {
    if (entry.event_id)
      UncheckedTracer::end_profiling(entry);
  }

private:
  const char *call_text_ = nullptr;
};

} // namespace bench
