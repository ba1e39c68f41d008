// A Module of whatever release is loaded. Its members change from one to the next, so it gets far
// more room than any needs, and only the library's own code touches it.
#pragma once

#include <executorch/extension/module/module.h>

#include <cstddef>
#include <new>
#include <string>
#include <vector>

namespace etfast::runner {

class OpaqueModule {
public:
  using Module = ::executorch::extension::Module;

  OpaqueModule(const std::string &path, std::vector<std::string> data_paths, bool shares_arenas)
      : room_(kRoomBytes / sizeof(std::max_align_t)),
        module_(new (room_.data()) Module(path, std::move(data_paths), Module::LoadMode::File,
                                          nullptr, nullptr, nullptr, shares_arenas)) {}
  OpaqueModule(const OpaqueModule &) = delete;
  OpaqueModule &operator=(const OpaqueModule &) = delete;
  // The destructor is inline, so the library's must be reached through the object's own table.
  ~OpaqueModule() { module_->~Module(); }

  // Call only functions that the library defines, and virtual ones by their qualified names.
  Module *operator->() const { return module_; }

private:
  static constexpr size_t kRoomBytes = 64 << 10;
  static_assert(16 * sizeof(Module) < kRoomBytes);

  std::vector<std::max_align_t> room_;
  Module *volatile module_; // So that the compiler does not know its class.
};

} // namespace etfast::runner
