// A process may hold several copies of ExecuTorch, each in a library of its own, so the answer
// depends on who calls. It is kept without a lock, which a fork could strand.
#include "preload/resolve.h"

#include "os/system.h"
#include "preload/attach.h"
#include "preload/originals.h"
#include "stand_in/notes.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct answer {
  uintptr_t callers_begin, callers_end;
  void *target;
  struct answer *next;
} answer;

static const char *const symbols[] = {
#define DIVERT(index, name) name,
#include "diverted.inc"
};

static _Atomic(answer *) answers[sizeof symbols / sizeof *symbols];

static void do_nothing(void) {}

__attribute__((noinline, cold)) static void *find_target(uint32_t index, void *caller) {
  const int host_errno = errno;
  const etf_segment callers = etf_system_find_segment((uintptr_t)caller);
  void *original = etf_find_original(symbols[index], callers.library);
  // A program that looks for ExecuTorch finds our stubs, whether it is there or not.
  if (!original && strstr(symbols[index], "runtime_init"))
    return (void *)(uintptr_t)do_nothing; // NOLINT(performance-no-int-to-ptr)
  if (!original) {
    etf_note("error the program called %s, which no library defines", symbols[index]);
    __builtin_trap();
  }
  void *target = etf_choose_target(symbols[index], original);
  answer *found = malloc(sizeof *found);
  if (found) {
    *found = (answer){callers.begin, callers.end, target, answers[index]};
    while (!atomic_compare_exchange_weak(&answers[index], &found->next, found)) {
    }
  }
  dlerror();
  errno = host_errno;
  return target;
}

__attribute__((used)) void *etf_resolve(uint32_t index, void *caller) {
  for (const answer *known = answers[index]; known; known = known->next)
    if ((uintptr_t)caller >= known->callers_begin && (uintptr_t)caller < known->callers_end)
      return known->target;
  return find_target(index, caller);
}
