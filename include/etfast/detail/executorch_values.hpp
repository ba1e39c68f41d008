// Translates ExecuTorch's values and sinks to the C API's. Not API.
#pragma once

#include <etfast/etfast.h>

#include <executorch/devtools/etdump/data_sinks/data_sink_base.h>
#include <executorch/runtime/core/evalue.h>

// Tensors on an accelerator have to be fetched before they can be logged.
#if ETF_HAS_OS && !defined(USE_ATEN_LIB) && __has_include(<executorch/runtime/core/device_allocator.h>)
#define ETF_DETAIL_DEVICE_TENSORS 1
#include <cstdlib>
#include <executorch/runtime/core/device_allocator.h>
#include <utility>
#else
#define ETF_DETAIL_DEVICE_TENSORS 0
#endif

namespace etfast::detail {

namespace runtime = ::executorch::runtime;
using ::executorch::aten::Tensor;
using ::executorch::etdump::DataSinkBase;

inline runtime::Error to_error(etf_status status) {
  switch (status) {
  case ETF_OK:
  case ETF_SKIPPED:
    return runtime::Error::Ok;
  case ETF_ERROR_FULL:
  case ETF_ERROR_TOO_LARGE:
    return runtime::Error::OutOfResources;
  case ETF_ERROR_MEMORY:
    return runtime::Error::MemoryAllocationFailed;
  case ETF_ERROR_NO_RUN:
  case ETF_ERROR_STALE:
    return runtime::Error::InvalidState;
  case ETF_ERROR_UNSUPPORTED:
    return runtime::Error::NotSupported;
  case ETF_ERROR_IO:
  case ETF_ERROR_EXISTS:
    return runtime::Error::AccessFailed;
  default:
    return runtime::Error::InvalidArgument;
  }
}

// Holds what a tensor's description points to, for one tensor at a time.
class TensorDescriber {
public:
  TensorDescriber() {} // NOLINT: not defaulted, so that the arrays are never zeroed.
  TensorDescriber(const TensorDescriber &) = delete;
  TensorDescriber &operator=(const TensorDescriber &) = delete;

  void describe(const Tensor &from, bool with_data, etf_tensor &to);

  void describe_list(const Tensor *tensors, size_t count, etf_tensor_list &to) {
    list_ = tensors;
    to.count = count;
    to.tensors = nullptr;
    to.context = this;
    to.describe = [](void *context, size_t index, bool with_data, etf_tensor *tensor) {
      auto *self = static_cast<TensorDescriber *>(context);
      self->describe(self->list_[index], with_data, *tensor);
    };
  }

#if ETF_DETAIL_DEVICE_TENSORS
  ~TensorDescriber() {
    if (fetched_)
      std::free(fetched_);
  }
#endif

private:
  static constexpr int32_t kUnsupported = -1;
  const Tensor *list_ = nullptr;
#ifdef USE_ATEN_LIB
  Tensor on_host_;
#else
  static constexpr size_t kMaxRank = 16; // The portable runtime's own limit.
  int64_t sizes_[kMaxRank], strides_[kMaxRank];
#endif
#if ETF_DETAIL_DEVICE_TENSORS
  // ExecuTorch 1.3 has device allocators, but its tensors do not know their device.
  template <typename T, typename Device = decltype(std::declval<T>().device_type())>
  const void *host_data(const T &tensor, bool is_wanted) {
    if (tensor.device_type() == Device::CPU)
      return tensor.const_data_ptr();
    if (!is_wanted || !tensor.const_data_ptr())
      return nullptr;
    std::free(fetched_);
    fetched_ = std::malloc(tensor.nbytes() + 1);
    auto *device = runtime::get_device_allocator(tensor.device_type());
    const bool copied =
        fetched_ && device &&
        device->copy_device_to_host(fetched_, tensor.const_data_ptr(), tensor.nbytes(),
                                    tensor.device_index()) == runtime::Error::Ok;
    return copied ? fetched_ : nullptr;
  }
  static const void *host_data(const Tensor &tensor, int /*a worse match*/) {
    return tensor.const_data_ptr();
  }
  void *fetched_ = nullptr;
#endif
};

#ifdef USE_ATEN_LIB
inline void TensorDescriber::describe(const Tensor &from, bool with_data, etf_tensor &to) {
  to = {kUnsupported, 0, nullptr, nullptr, nullptr};
  if (!from.defined() || from.layout() != c10::kStrided || from.is_nested() || from.is_meta())
    return;
  on_host_ = from.is_cpu() || !with_data ? from : from.cpu();
  to = {static_cast<int32_t>(on_host_.scalar_type()), static_cast<uint32_t>(on_host_.dim()),
        on_host_.sizes().data(), on_host_.strides().data(),
        with_data ? on_host_.const_data_ptr() : nullptr};
}
#else
inline void TensorDescriber::describe(const Tensor &from, [[maybe_unused]] bool with_data,
                                      etf_tensor &to) {
  if (!from.unsafeGetTensorImpl() || static_cast<size_t>(from.dim()) > kMaxRank) {
    to = {kUnsupported, 0, nullptr, nullptr, nullptr};
    return;
  }
  const auto rank = static_cast<uint32_t>(from.dim());
  const auto *sizes = from.sizes().data();
  const auto *strides = from.strides().data();
  for (uint32_t i = 0; sizes && i < rank; i++) {
    sizes_[i] = sizes[i];
    strides_[i] = strides ? strides[i] : 0;
  }
  to = {static_cast<int32_t>(from.scalar_type()), rank, sizes ? sizes_ : nullptr,
        strides ? strides_ : nullptr, from.const_data_ptr()};
#if ETF_DETAIL_DEVICE_TENSORS
  to.data = host_data(from, with_data);
#endif
}
#endif

inline void translate(const Tensor &from, TensorDescriber &describer, etf_value &to) {
  to.kind = ETF_VALUE_TENSOR;
  describer.describe(from, true, to.as.tensor);
}

// In ATen mode, an EValue's list and a delegate's are two different ArrayRef templates.
template <template <typename> class List>
void translate(List<Tensor> from, TensorDescriber &describer, etf_value &to) {
  to.kind = ETF_VALUE_TENSOR_LIST;
  describer.describe_list(from.data(), from.size(), to.as.list);
}

inline void translate(int64_t from, TensorDescriber & /*describer*/, etf_value &to) {
  to.kind = ETF_VALUE_INT;
  to.as.integer = from;
}

inline void translate(bool from, TensorDescriber & /*describer*/, etf_value &to) {
  to.kind = ETF_VALUE_BOOL;
  to.as.boolean = from;
}

inline void translate(double from, TensorDescriber & /*describer*/, etf_value &to) {
  to.kind = ETF_VALUE_DOUBLE;
  to.as.float64 = from;
}

inline void translate(const runtime::EValue &from, TensorDescriber &describer, etf_value &to) {
  if (from.isTensor())
    translate(from.toTensor(), describer, to);
  else if (from.isTensorList())
    translate(from.toTensorList(), describer, to);
  else if (from.isInt())
    translate(from.toInt(), describer, to);
  else if (from.isBool())
    translate(from.toBool(), describer, to);
  else if (from.isDouble())
    translate(from.toDouble(), describer, to);
  else // ETDump has no field for strings and other lists; the recorder counts them as lost.
    to.kind = from.isNone() ? ETF_VALUE_NONE : ETF_VALUE_STRING;
}

// Any DataSinkBase, as a C sink.
struct ForeignSink {
  etf_sink sink = {};
  DataSinkBase *target = nullptr;

  static etf_status write(etf_sink *base, const void *data, size_t size_bytes, uint64_t *offset) {
    auto result = reinterpret_cast<ForeignSink *>(base)->target->write(data, size_bytes);
    if (!result.ok())
      return result.error() == runtime::Error::OutOfResources ? ETF_ERROR_FULL : ETF_ERROR_IO;
    *offset = result.get();
    return ETF_OK;
  }
};

// Our buffer sink, as the DataSinkBase that get_data_sink() has to return. ExecuTorch's own would
// need its etdump library.
class DebugBuffer final : public DataSinkBase {
public:
  runtime::Result<size_t> write(const void *data, size_t size_bytes) override {
    uint64_t offset = 0;
    const etf_status status = buffer.sink.write(&buffer.sink, data, size_bytes, &offset);
    if (status != ETF_OK)
      return to_error(status);
    return static_cast<size_t>(offset);
  }
  size_t get_used_bytes() const override { return buffer.used_bytes; }

  etf_buffer_sink buffer = {};
};

} // namespace etfast::detail
