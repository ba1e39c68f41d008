// A block's name does not say which method runs, but the call that made the block does.
#include "stand_in/execute_hook.h"

#include <dlfcn.h>

namespace {

thread_local void *running;

struct Running {
  explicit Running(void *method) : outer(running) { running = method; }
  Running(const Running &) = delete;
  Running &operator=(const Running &) = delete;
  ~Running() { running = outer; }
  void *outer;
};

// The loader shows its hook each symbol that is looked up, and so where this one is.
__attribute__((constructor)) void announce() {
  if (!dlsym(RTLD_DEFAULT, ETF_EXECUTE_HOOK_SYMBOL))
    dlerror();
}

} // namespace

uint32_t etf_stand_in_execute(void *method, etf_execute *execute) {
  const Running scope(method);
  return execute(method);
}

void *etf_running_method(void) {
  return running;
}
