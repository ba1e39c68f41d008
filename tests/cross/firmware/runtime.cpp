// What ExecuTorch's runtime does for a tracer, made of the wheel's own hooks; and its platform
// layer.
#include "runtime.hpp"

#include <executorch/runtime/core/event_tracer_hooks.h>
#include <executorch/runtime/platform/platform.h>

extern "C" {
#include "board.h"

// There is no C library here.
void *memset(void *to, int byte, size_t count) {
  for (size_t i = 0; i < count; i++)
    static_cast<volatile char *>(to)[i] = static_cast<char>(byte);
  return to;
}

void *memmove(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; i++)
    static_cast<volatile char *>(to)[i] = static_cast<const char *>(from)[i];
  return to;
}

void *memcpy(void *to, const void *from, size_t count) {
  return memmove(to, from, count);
}

void *malloc(size_t /*size*/) {
  return nullptr;
}

void free(void * /*memory*/) {}

void __cxa_pure_virtual() {} // NOLINT(bugprone-reserved-identifier): the C++ ABI names it.
}

void operator delete(void * /*object*/) noexcept {}
void operator delete(void * /*object*/, size_t /*size*/) noexcept {}

namespace executorch::runtime {

static et_timestamp_t (*volatile current_ticks)() = board_ticks;

et_timestamp_t pal_current_ticks() {
  return current_ticks();
}

void runtime_abort() {
  __builtin_trap();
}

et_tick_ratio_t pal_ticks_to_ns_multiplier() {
  return {1, 1};
}

} // namespace executorch::runtime

namespace hooks = executorch::runtime::internal;

// NOLINTBEGIN(clang-diagnostic-unknown-attributes): GCC builds this file.
[[gnu::noipa]] static void kernel(Tracer *tracer, const char *name) {
  const hooks::EventTracerProfileOpScope scope(tracer, name);
}

[[gnu::noipa]] static void call(Tracer *tracer, const char *name) {
  const hooks::EventTracerProfileOpScope scope(tracer, "OPERATOR_CALL");
  if (name)
    kernel(tracer, name);
}
// NOLINTEND(clang-diagnostic-unknown-attributes)

void execute(Tracer *tracer, uint32_t count, const char *(*kernel_name)(uint32_t)) {
  hooks::event_tracer_create_event_block(tracer, "Execute");
  const auto run = hooks::event_tracer_begin_profiling_event(tracer, "Method::execute");
  for (uint32_t i = 0; i < count; i++) {
    const hooks::EventTracerProfileInstructionScope instruction(tracer, 0, i);
    call(tracer, kernel_name(i));
  }
  hooks::event_tracer_end_profiling_event(tracer, run);
}
