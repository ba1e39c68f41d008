// The dynamic loader's hook behind `etfast record` (LD_AUDIT). When a program is about to load
// ExecuTorch's etdump library, this answers with the stand-in's path.
//
// LD_PRELOAD would bind the program to our symbols before anyone knows which ExecuTorch it will
// load, with no way back. Here the real file is in hand, and stays in charge if it is not ours.
#include "layout/layout.h"
#include "options/recording.h"
#include "stand_in/notes.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define STOCK_LIBRARY "/libexecutorch_etdump.so"

ETF_API unsigned la_version(unsigned version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the loader's signature.
ETF_API char *la_objsearch(const char *path, uintptr_t *cookie, unsigned origin) {
  (void)cookie;
  (void)origin;
  const char *name = strrchr(path, '/');
  char *stand_in = getenv(ETF_STAND_IN_VARIABLE);
  // The loader offers each place where the library might be.
  uint64_t library =
      name && stand_in && strcmp(name, STOCK_LIBRARY) == 0 ? etf_fingerprint_file(path) : 0;
  if (!library)
    return (char *)path;
  etf_layout layout = etf_layout_of(path);
  if (layout == ETF_LAYOUT_SAME ||
      (layout == ETF_LAYOUT_UNKNOWN && library == etf_built_etdump_library)) {
    etf_note("loaded");
    return stand_in;
  }
  etf_note("refused %s %s another class layout than ExecuTorch " ETF_EXECUTORCH_VERSION
           ", which etfast was built for, so its own ETDumpGen stayed in charge. Build etfast "
           "against that ExecuTorch",
           path, layout == ETF_LAYOUT_DIFFERENT ? "has" : "may have");
  return (char *)path;
}
