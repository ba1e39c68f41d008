// Nothing in ExecuTorch calls a tracer's allocation hooks; this wrapper does.
// The Inspector cannot load a dump with allocations: `etfast convert --for-inspector` removes them.
#pragma once

#include <etfast/executorch.hpp>

#include <executorch/runtime/core/memory_allocator.h>

#include <type_traits>

namespace etfast {

namespace detail {

template <typename Allocator, typename = void> class AllocatorFront : public Allocator {
protected:
  explicit AllocatorFront(Allocator &inner) : Allocator(0, nullptr), inner_(inner) {}
  Allocator &inner_;
};

// From ExecuTorch 1.4 on, an allocator tells how full it is.
template <typename Allocator>
class AllocatorFront<Allocator, std::void_t<decltype(&Allocator::used_size)>>
    : public AllocatorFront<Allocator, int> {
public:
  size_t used_size() const override { return this->inner_.used_size(); }
  size_t free_size() const override { return this->inner_.free_size(); }

protected:
  using AllocatorFront<Allocator, int>::AllocatorFront;
};

} // namespace detail

// Passes everything on to `inner`, and logs each allocation that succeeds. The allocator, the
// tracer and the name must outlive it.
class TracingAllocator : public detail::AllocatorFront<::executorch::runtime::MemoryAllocator> {
public:
  TracingAllocator(MemoryAllocator &inner, DeferredETDumpGen &tracer, const char *name)
      : AllocatorFront(inner), recorder_(tracer.recorder()), name_(name) {}

  void *allocate(size_t size, size_t alignment = kDefaultAlignment) override {
    void *memory = inner_.allocate(size, alignment);
    if (!memory)
      return nullptr;
    // An allocator's id is good for one block.
    if (!id_ || block_serial_ != recorder_->block_serial) {
      block_serial_ = recorder_->block_serial;
      id_ = etf_allocator_add(recorder_, name_);
    }
    etf_allocation_log(recorder_, id_, size);
    return memory;
  }

  uint8_t *base_address() const override { return inner_.base_address(); }
  uint32_t size() const override { return inner_.size(); }
  void reset() override { inner_.reset(); }

private:
  etf_recorder *recorder_;
  const char *name_;
  uint32_t id_ = 0, block_serial_ = 0;
};

} // namespace etfast
