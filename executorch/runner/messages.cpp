// A missing kernel takes the runtime several lines for each of its instructions.
#include "runner/messages.hpp"

#include "measure/hand_over.h"
#include "terminal/command_line.h"

#include <executorch/runtime/platform/platform.h>
#include <executorch/runtime/platform/runtime.h>

#include <csignal>
#include <dlfcn.h>
#include <set>
#include <string>
#include <vector>

namespace etfast::runner {

using ::executorch::runtime::Error;

namespace {

bool shows_all, holds;
std::vector<std::string> held;

size_t instruction_of(const ::executorch::runtime::Method &method);
template <auto State> struct StepReader {
  friend size_t instruction_of(const ::executorch::runtime::Method &method) {
    return (method.*State).instr_idx;
  }
};
template struct StepReader<&::executorch::runtime::Method::step_state_>;

// The runtime forgets its place as it returns an error, so that is taken when it logs the error.
struct {
  const ::executorch::runtime::Method *method;
  const etf_method_plan *plan;
  size_t logged_at;
} watched;

void hand_over_place(size_t instruction) {
  if (watched.method && instruction != SIZE_MAX)
    etf_hand_over_failure(watched.plan, instruction);
  watched.method = nullptr;
}

void hand_over_crash(int /*signal_number*/) {
  hand_over_place(watched.method ? instruction_of(*watched.method) : SIZE_MAX);
}

// The signal then comes again, and ends the process.
void catch_crashes() {
  for (const int signal_number : {SIGSEGV, SIGFPE, SIGILL, SIGABRT}) {
    struct sigaction action = {};
    if (sigaction(signal_number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
      continue;
    action.sa_handler = [](int caught) {
      hand_over_crash(caught);
      raise(caught);
    };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(signal_number, &action, nullptr);
  }
}

void release_messages() {
  for (const std::string &message : held)
    etf_warn("ExecuTorch: %s", message.c_str());
  drop_messages();
}

void take_message(et_timestamp_t, et_pal_log_level_t level, const char *, const char *, size_t,
                  const char *message, size_t length) {
  const bool is_error = level == kError || level == kFatal;
  if (is_error && watched.method)
    watched.logged_at = instruction_of(*watched.method);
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
    return "a backend or a weight is missing; name a backend's library with --load-library, and "
           "weights with --data";
  case Error::InvalidExternalData:
    return "its weights are not those in the file of --data";
  case Error::InvalidProgram:
    return "the model is damaged, or is from another ExecuTorch version";
  case Error::MemoryAllocationFailed:
    return "out of memory";
  default:
    return "see the runtime's message above";
  }
}

} // namespace

void prepare_runtime(bool is_verbose) {
  shows_all = is_verbose;
  auto pal = ::executorch::runtime::PalImpl::create(take_message, __FILE__);
  pal.abort = [] {
    hand_over_crash(0);
    release_messages();
    etf_die("ExecuTorch gave up on this model");
  };
  ::executorch::runtime::register_pal(pal);
  ::executorch::runtime::runtime_init();
  catch_crashes();
}

void watch_for_failure(const ::executorch::runtime::Method *method, const etf_method_plan *plan) {
  watched = {method, plan, SIZE_MAX};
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
  if (error != Error::Ok && watched.method) {
    hand_over_place(watched.logged_at);
    etf_die("the model failed with ExecuTorch error 0x%x", static_cast<unsigned>(error));
  }
  if (error != Error::Ok)
    etf_die("cannot %s: %s (ExecuTorch error 0x%x)", action, explain(error),
            static_cast<unsigned>(error));
}

} // namespace etfast::runner
