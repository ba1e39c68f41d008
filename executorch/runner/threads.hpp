// The pool of threads that kernels and XNNPACK share.
#pragma once

#include <cstddef>
#include <cstdint>

// The wheel exports these, and has no header for them.
namespace executorch::extension::threadpool {
class ThreadPool {
public:
  size_t get_thread_count() const;
  bool _unsafe_reset_threadpool(uint32_t count); // NOLINT(readability-identifier-naming)
};
ThreadPool *get_threadpool();
} // namespace executorch::extension::threadpool

namespace etfast::runner {

inline size_t thread_count() {
  const auto *pool = ::executorch::extension::threadpool::get_threadpool();
  return pool ? pool->get_thread_count() : 1;
}

inline void use_threads(uint32_t count) {
  if (auto *pool = ::executorch::extension::threadpool::get_threadpool())
    pool->_unsafe_reset_threadpool(count);
}

} // namespace etfast::runner
