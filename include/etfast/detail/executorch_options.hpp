// The adapter's options. Include <etfast/executorch.hpp> to use them.
#pragma once

#include <executorch/runtime/core/span.h>

#include <cstddef>
#include <cstdint>

namespace etfast {

// What ETDumpGen's constructor has no place for. The defaults behave as it does.
struct Options {
  // Records into this buffer and allocates nothing.
  ::executorch::runtime::Span<uint8_t> buffer = {};
  // Keeps most of `buffer` for get_etdump_data(). Turn it off if the dump is only streamed out.
  bool reserve_dump_room = true;
  // Keeps the open spans in the log, so that its image names what ran at a crash.
  bool track_open_spans = false;

  uint64_t tick_hz = 0;         // The PAL clock's rate, where the PAL's own ratio is a placeholder.
  uint32_t clock_bits = 0;      // The PAL clock's width, if it wraps.
  bool force_pal_clock = false; // Never read the raw counter.

  // Without a buffer; see etf_host_config. A board has only the first, and takes it from malloc.
  size_t memory_limit_bytes = 0;
  const char *log_path = nullptr;
  const char *drain_path = nullptr;
  uint64_t drain_file_bytes = 0;

  // Memory that never changes, such as flash. Names in it are then recognised by address alone.
  struct {
    const void *begin = nullptr, *end = nullptr;
  } constant_range = {};
};

} // namespace etfast
