// Where pages cannot be faulted in without writing to them, the caller touches its own.
#include "os/memory.h"

// NOLINTNEXTLINE(readability-non-const-parameter)
etf_toucher *etf_toucher_start(uint8_t *memory, size_t size_bytes) {
  (void)memory;
  (void)size_bytes;
  return NULL;
}

size_t etf_toucher_done_bytes(const etf_toucher *toucher) {
  (void)toucher;
  return 0;
}

bool etf_toucher_has_ended(const etf_toucher *toucher) {
  (void)toucher;
  return true;
}

void etf_toucher_stop(etf_toucher *toucher) {
  (void)toucher;
}
