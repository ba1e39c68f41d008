// The recording options, as the adapter takes them.
#pragma once

#include "options/recording.h"

#include <etfast/detail/executorch_core.hpp>

namespace etfast {

inline Options to_options(const etf_recording &recording) {
  Options options;
  options.force_pal_clock = recording.force_pal_clock;
  options.memory_limit_bytes = static_cast<size_t>(recording.memory_limit_bytes);
  options.log_path = recording.log_path;
  options.drain_path = recording.drain_path;
  options.drain_file_bytes = recording.drain_file_bytes;
  return options;
}

} // namespace etfast
