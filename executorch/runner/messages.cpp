// A missing kernel takes the runtime several lines for each of its instructions.
#include "runner/messages.hpp"

#include "terminal/command_line.h"

#include <executorch/runtime/platform/platform.h>
#include <executorch/runtime/platform/runtime.h>

#include <dlfcn.h>
#include <set>
#include <string>
#include <vector>

namespace etfast::runner {

using ::executorch::runtime::Error;

namespace {

bool shows_all, holds;
std::vector<std::string> held;

void release_messages() {
  for (const std::string &message : held)
    etf_warn("ExecuTorch: %s", message.c_str());
  drop_messages();
}

void take_message(et_timestamp_t, et_pal_log_level_t level, const char *, const char *, size_t,
                  const char *message, size_t length) {
  const bool is_error = level == kError || level == kFatal;
  if (holds && is_error)
    held.emplace_back(message, length);
  else if (is_error || shows_all)
    etf_warn("ExecuTorch: %.*s", static_cast<int>(length), message);
}

// From lines such as "Missing operator: [3] aten::add.out".
std::string missing_operators() {
  std::set<std::string> names;
  for (const std::string &message : held)
    if (message.rfind("Missing operator", 0) == 0)
      names.insert(message.substr(message.rfind(' ') + 1));
  std::string list;
  for (const std::string &name : names)
    list += (list.empty() ? "" : ", ") + name;
  return list;
}

const char *explain(Error error) {
  switch (error) {
  case Error::NotFound:
    return "a backend or a weight is missing; this runner has XNNPACK only, and takes weights with "
           "--data";
  case Error::InvalidExternalData:
    return "its weights are not those in the file of --data";
  case Error::InvalidProgram:
    return "the model is damaged, or is from another ExecuTorch version";
  case Error::MemoryAllocationFailed:
    return "out of memory";
  case Error::InvalidArgument:
    return "an argument was refused; if the model needs particular inputs, pass them with --input "
           "or --shape";
  default:
    return "see the runtime's message above";
  }
}

} // namespace

void prepare_runtime(bool is_verbose) {
  shows_all = is_verbose;
  auto pal = ::executorch::runtime::PalImpl::create(take_message, __FILE__);
  pal.abort = [] {
    release_messages();
    etf_die("ExecuTorch gave up on this model");
  };
  ::executorch::runtime::register_pal(pal);
  ::executorch::runtime::runtime_init();
}

void hold_messages() {
  holds = true;
}

void drop_messages() {
  held.clear();
  holds = false;
}

bool load_library(const char *path) {
  // register_pal would complain, through the other layer.
  auto *platform =
      const_cast<::executorch::runtime::PalImpl *>(::executorch::runtime::get_pal_impl());
  const ::executorch::runtime::PalImpl own = *platform;
  hold_messages();
  const bool is_loaded = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  drop_messages();
  *platform = own;
  return is_loaded;
}

void require(Error error, const char *action) {
  const std::string missing = error == Error::OperatorMissing ? missing_operators() : "";
  if (missing.empty() || shows_all)
    release_messages();
  if (error == Error::OperatorMissing)
    etf_die("cannot %s: a kernel is missing for %s; this runner has ExecuTorch's CPU and quantized "
            "kernels, and takes a library of others with --load-library",
            action, missing.empty() ? "an operator" : missing.c_str());
  if (error != Error::Ok)
    etf_die("cannot %s: %s (ExecuTorch error 0x%x)", action, explain(error),
            static_cast<unsigned>(error));
}

} // namespace etfast::runner
