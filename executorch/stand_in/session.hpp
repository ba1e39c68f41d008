// What a stand-in ETDumpGen holds: the adapter's core, set up from the environment.
#pragma once

#include "recording.hpp"

#include <sys/types.h>

namespace etfast::stand_in {

class Session : public detail::TracerCore {
public:
  // Never null: without memory, one that records nothing.
  static Session *open(::executorch::runtime::Span<uint8_t> buffer);
  static void close(Session *session);

  void begin_block(::executorch::runtime::EventTracer &tracer, const char *name);
  void save_and_reset();
  detail::ETDumpResult save_and_dump();

private:
  explicit Session(const Options &options) : TracerCore(options) {}

  static Session *make(const Options &options, void *place);
  static void finish_all();
  void save();
  bool owner_is_idle() const;

  Session *next_ = nullptr, *previous_ = nullptr;
  pid_t process_ = 0;
  uint64_t thread_ = 0;
  bool in_buffer_ = false, has_news_ = false, noted_ = false;
};

} // namespace etfast::stand_in
