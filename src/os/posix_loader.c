// The loader of any POSIX system.
#include "os/system.h"

#include <dlfcn.h>

bool etf_loader_same_module(uintptr_t first, uintptr_t second) {
  Dl_info a, b;
  // A static program has no modules to tell apart.
  return !dladdr((void *)first, &a) || !dladdr((void *)second, &b) || a.dli_fbase == b.dli_fbase;
}

void *etf_loader_pin(const char *library) {
  return dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
}

void etf_loader_unpin(void *pinned) {
  dlclose(pinned);
}
