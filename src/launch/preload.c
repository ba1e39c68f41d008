// What the user has set already stays, and comes first: an allocator or a sanitizer needs that.
#include "launch/child.h"

#include "launch/runner.h"
#include "terminal/command_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PRELOAD "libetfast_preload.so"

static void append_to(const char *variable, const char *item) {
  const char *others = getenv(variable);
  const size_t size_bytes = (others ? strlen(others) : 0) + strlen(item) + 2;
  char *list = malloc(size_bytes);
  if (!list)
    etf_die("out of memory");
  snprintf(list, size_bytes, "%s%s%s", others ? others : "", others && *others ? ":" : "", item);
  setenv(variable, list, 1);
  free(list);
}

void etf_export_preload(void) {
  char *path = etf_installed_file(PRELOAD);
  if (!path)
    etf_die("this etfast was built without its stand-in library, which needs Linux and "
            "ExecuTorch; " ETF_INSTALL_ADVICE ", and build or install etfast again");
  if (strchr(path, ':'))
    etf_die("the loader cannot use %s, whose path has a colon; install etfast elsewhere", path);
  // A space divides LD_PRELOAD, but not the search path.
  const bool has_space = strchr(path, ' ');
  append_to("LD_PRELOAD", has_space ? PRELOAD : path);
  *strrchr(path, '/') = '\0';
  if (has_space)
    append_to("LD_LIBRARY_PATH", path);
  // AddressSanitizer wants to be the first library, lest another define malloc. Ours does not.
  append_to("ASAN_OPTIONS", "verify_asan_link_order=0");
  free(path);
}
