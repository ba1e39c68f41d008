// The thread only asks the kernel for pages. It reads and writes none, so it races with nobody.
#include "os/memory.h"

#include "format/bytes.h"
#include "os/system.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// The kernel holds the address space's lock for a piece at a time, and a stop waits for one.
enum { PIECE_BYTES = 64 << 10, STACK_BYTES = 256 << 10 };

struct etf_toucher {
  pthread_t thread;
  pid_t process;
  int callers_processor;
  uint8_t *memory;
  size_t size_bytes;
  atomic_size_t done_bytes;
  atomic_bool must_stop, has_ended;
};

// On the caller's processor, the thread's time would count as that of the operator that it
// interrupts. It gives up rather than move, since sandboxes kill for sched_setaffinity.
static bool may_go_on(const etf_toucher *toucher) {
  return !toucher->must_stop && sched_getcpu() != toucher->callers_processor;
}

static void *touch(void *context) {
  etf_toucher *toucher = context;
  const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
  for (size_t done = 0; done < toucher->size_bytes && may_go_on(toucher);) {
    const size_t piece_bytes = ETF_MIN(toucher->size_bytes - done, PIECE_BYTES);
    const size_t skipped = (uintptr_t)(toucher->memory + done) % page_bytes;
    if (!etf_system_populate(toucher->memory + done - skipped, skipped + piece_bytes))
      break;
    toucher->done_bytes = done += piece_bytes;
  }
  toucher->has_ended = true;
  return NULL;
}

// The host's signals are for its own threads, and a new one inherits the mask.
static bool create_thread(etf_toucher *toucher) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0)
    return false;
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sigset_t all, own;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &own);
  const bool is_created = pthread_create(&toucher->thread, &attributes, touch, toucher) == 0;
  pthread_sigmask(SIG_SETMASK, &own, NULL);
  pthread_attr_destroy(&attributes);
  return is_created;
}

etf_toucher *etf_toucher_start(uint8_t *memory, size_t size_bytes) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
    return NULL;
  etf_toucher *toucher = calloc(1, sizeof *toucher);
  if (!toucher)
    return NULL;
  toucher->process = getpid();
  toucher->callers_processor = sched_getcpu();
  toucher->memory = memory;
  toucher->size_bytes = size_bytes;
  if (create_thread(toucher))
    return toucher;
  free(toucher);
  return NULL;
}

size_t etf_toucher_done_bytes(const etf_toucher *toucher) {
  return toucher->done_bytes;
}

bool etf_toucher_has_ended(const etf_toucher *toucher) {
  return toucher->has_ended || toucher->process != getpid();
}

void etf_toucher_stop(etf_toucher *toucher) {
  toucher->must_stop = true;
  // A host that cancels its threads does not expect that to happen here, maybe under our lock.
#ifndef __ANDROID__
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
#endif
  if (toucher->process == getpid())
    pthread_join(toucher->thread, NULL);
#ifndef __ANDROID__
  pthread_setcancelstate(cancel_state, &cancel_state);
#endif
  free(toucher);
}
