// Registers the operator spy::look.out, which prints whether the runtime has a tracer.
#include <executorch/runtime/kernel/kernel_includes.h>
#include <executorch/runtime/kernel/operator_registry.h>

#include <cstdio>

namespace {

using namespace executorch::runtime;

void look(KernelRuntimeContext &context, Span<EValue *> /*arguments*/) {
  std::fputs(context.internal_event_tracer() ? "traced\n" : "untraced\n", stderr);
}

Error register_look() noexcept {
  return register_kernel(Kernel("spy::look.out", look));
}

[[maybe_unused]] const Error registered = register_look();

} // namespace
