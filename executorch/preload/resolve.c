// A process may hold several copies of ExecuTorch, each in a library of its own, so the answer
// depends on who calls. It is kept without a lock, which a fork could strand.
#include "preload/preload.h"

#include "os/system.h"
#include "stand_in/messages.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { NO_TRACER = -1 };

typedef struct answer {
  uintptr_t callers_begin, callers_end;
  void *target, *original;
  int tracer_at; // Among the arguments, for a member of ETDumpGen; or NO_TRACER.
  struct answer *next;
} answer;

static const char *const symbols[] = {
#define DIVERT(index, name) name,
#include "diverted.inc"
};

static _Atomic(answer *) answers[sizeof symbols / sizeof *symbols];

static void do_nothing(void) {}

static int place_of_tracer(const char *symbol) {
  if (!strstr(symbol, "6etdump9ETDumpGen") || strstr(symbol, "9ETDumpGenC"))
    return NO_TRACER;
#ifdef __x86_64__
  // These return a class in memory, whose address takes the first register.
  static const char *const names[] = {"start_profiling", "log_evalue", "log_intermediate",
                                      "set_debug_buffer"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strstr(symbol, names[i]))
      return 1;
#endif
  return 0;
}

// A library that was opened with RTLD_DEEPBIND reaches ExecuTorch's own constructor directly. The
// calls of that object may still come here, and must go on to the class that made it.
static void *target_for(const answer *known, void *const *arguments) {
  if (known->tracer_at == NO_TRACER || etf_is_stand_ins_tracer(arguments[known->tracer_at]))
    return known->target;
  static atomic_flag is_noted = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&is_noted))
    etf_note("unsaved a library that was opened with RTLD_DEEPBIND has made an ETDumpGen, whose "
             "runs etfast cannot record");
  return known->original;
}

__attribute__((noinline, cold)) static answer find_answer(uint32_t index, void *caller) {
  const int host_errno = errno;
  const etf_segment callers = etf_system_find_segment((uintptr_t)caller);
  void *original = etf_find_original(symbols[index], callers.library);
  // A program that looks for ExecuTorch finds our stubs, whether it is there or not.
  if (!original && strstr(symbols[index], "runtime_init"))
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (answer){.target = (void *)(uintptr_t)do_nothing, .tracer_at = NO_TRACER};
  if (!original) {
    etf_note("error the program called %s, which no library defines", symbols[index]);
    __builtin_trap();
  }
  void *target = etf_choose_target(symbols[index], original);
  const answer fresh = {callers.begin,
                        callers.end,
                        target,
                        original,
                        target == original ? NO_TRACER : place_of_tracer(symbols[index]),
                        answers[index]};
  answer *found = malloc(sizeof *found);
  if (found) {
    *found = fresh;
    while (!atomic_compare_exchange_weak(&answers[index], &found->next, found)) {
    }
  }
  dlerror();
  errno = host_errno;
  return fresh;
}

__attribute__((used)) void *etf_resolve(uint32_t index, void *caller, void *const *arguments) {
  for (const answer *known = answers[index]; known; known = known->next)
    if ((uintptr_t)caller >= known->callers_begin && (uintptr_t)caller < known->callers_end)
      return target_for(known, arguments);
  const answer fresh = find_answer(index, caller);
  return target_for(&fresh, arguments);
}
