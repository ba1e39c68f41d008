// A user's library, which registers the operator mine::triple.out as it loads.
#include <executorch/runtime/kernel/kernel_includes.h>
#include <executorch/runtime/kernel/operator_registry.h>

namespace {

using namespace executorch::runtime;

void triple(KernelRuntimeContext &, Span<EValue *> arguments) {
  const auto &in = arguments[0]->toTensor(), &out = arguments[1]->toTensor();
  for (ssize_t i = 0; i < in.numel(); i++)
    out.mutable_data_ptr<float>()[i] = 3 * in.const_data_ptr<float>()[i];
}

Error register_triple() noexcept {
  return register_kernel(Kernel("mine::triple.out", triple));
}

[[maybe_unused]] const Error registered = register_triple();

} // namespace
