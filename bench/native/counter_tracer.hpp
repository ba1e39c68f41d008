// The limit: a tracer that reads the counter twice a span, and keeps nothing.
#pragma once

#include <etfast/executorch.hpp>

namespace bench {

class CounterOnlyTracer final : public etfast::DeferredETDumpGen {
public:
  void create_event_block(const char * /*name*/) override {}

  executorch::runtime::EventTracerEntry start_profiling(const char * /*name*/, int32_t /*chain*/,
                                                        uint32_t /*handle*/) override {
    executorch::runtime::EventTracerEntry entry;
    entry.start_time = etf_detail_read_counter();
    return entry;
  }

  void end_profiling(executorch::runtime::EventTracerEntry entry) override {
    last_ticks = etf_detail_read_counter() - entry.start_time;
  }

  uint64_t last_ticks = 0;
};

} // namespace bench
