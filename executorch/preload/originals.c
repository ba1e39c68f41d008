// The loader looks in the program's libraries, and then in those that were opened with the caller.
#include "preload/preload.h"

#include "os/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

static void *find_through(const char *library, const char *symbol) {
  void *handle = library && *library ? etf_loader_pin(library) : NULL;
  if (!handle)
    return NULL;
  void *found = dlsym(handle, symbol);
  etf_loader_unpin(handle);
  return found && !etf_loader_same_module((uintptr_t)found, (uintptr_t)find_through) ? found : NULL;
}

typedef struct listed_library {
  size_t to_skip;
  char path[PATH_MAX];
} listed_library;

static int copy_path(struct dl_phdr_info *module, size_t size, void *context) {
  listed_library *listed = context;
  (void)size;
  if (listed->to_skip--)
    return 0;
  snprintf(listed->path, sizeof listed->path, "%s", module->dlpi_name);
  return 1;
}

// For a tail call, which hides its caller. To open a library while they are listed could deadlock.
static void *find_anywhere(const char *symbol) {
  void *found = NULL;
  for (size_t i = 0; !found; i++) {
    listed_library listed = {.to_skip = i};
    if (!dl_iterate_phdr(copy_path, &listed))
      break;
    found = find_through(listed.path, symbol);
  }
  return found;
}

void *etf_find_original(const char *symbol, const char *caller) {
  void *found = dlsym(RTLD_NEXT, symbol);
  // The answer is then this caller's alone, so no other library may take its addresses.
  if (!found && caller)
    etf_loader_pin(caller);
  if (!found)
    found = find_through(caller, symbol);
  if (!found)
    found = find_anywhere(symbol);
  Dl_info home;
  if (found && dladdr(found, &home))
    etf_loader_pin(home.dli_fname);
  return found;
}
