// The dynamic loader's hook behind `etfast record` (LD_AUDIT). When a program is about to load
// ExecuTorch's etdump library, this answers with the stand-in's path.
//
// LD_PRELOAD would bind the program to our symbols before anyone knows which ExecuTorch it will
// load, with no way back. Here the real file is in hand, and stays in charge if it is not ours.
#include "layout/layout.h"
#include "options/recording.h"
#include "stand_in/execute_hook.h"
#include "stand_in/notes.h"

#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define RUNTIME_LIBRARY "/libexecutorch.so"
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
  if (!name || !stand_in || strcmp(name, STOCK_LIBRARY) != 0 || !etf_fingerprint_file(path))
    return (char *)path;
  etf_error error;
  if (etf_layout_check(path, ETF_FOR_STAND_IN, &error) == ETF_OK) {
    etf_note("loaded");
    return stand_in;
  }
  etf_note("refused nothing is recorded: %s", error.message);
  return (char *)path;
}

static _Atomic uintptr_t runtime_execute, stand_in_execute;

static uint32_t execute(void *method) {
  // The loader deals in addresses. NOLINTBEGIN(performance-no-int-to-ptr)
  etf_execute *real = (etf_execute *)runtime_execute;
  uint32_t (*hook)(void *, etf_execute *) = (uint32_t (*)(void *, etf_execute *))stand_in_execute;
  // NOLINTEND(performance-no-int-to-ptr)
  return hook ? hook(method, real) : real(method);
}

// Of the symbols that anything binds, only those in a runtime that we know, and in the stand-in,
// are shown to us. NOLINTNEXTLINE(readability-non-const-parameter): the loader's signature.
ETF_API unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie) {
  (void)space;
  (void)cookie;
  const char *name = strrchr(object->l_name, '/'), *stand_in = getenv(ETF_STAND_IN_VARIABLE);
  const bool is_ours =
      name && stand_in &&
      (strcmp(object->l_name, stand_in) == 0 ||
       (strcmp(name, RUNTIME_LIBRARY) == 0 &&
        etf_layout_check(object->l_name, ETF_FOR_STAND_IN, &(etf_error){""}) == ETF_OK));
  return LA_FLG_BINDFROM | (is_ours ? LA_FLG_BINDTO : 0);
}

#if UINTPTR_MAX == UINT32_MAX
#define LA_SYMBIND la_symbind32
#else
#define LA_SYMBIND la_symbind64
#endif

// NOLINTBEGIN(readability-non-const-parameter): the loader's signature.
ETF_API uintptr_t LA_SYMBIND(ElfW(Sym) * symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                             unsigned *flags, const char *name) {
  // NOLINTEND(readability-non-const-parameter)
  (void)index;
  (void)from;
  (void)to;
  (void)flags;
  const uintptr_t address = symbol->st_value;
  if (strcmp(name, ETF_EXECUTE_HOOK_SYMBOL) == 0)
    stand_in_execute = address;
  if (strcmp(name, ETF_EXECUTE_SYMBOL) != 0)
    return address;
  // A second copy of the runtime is left alone.
  uintptr_t known = 0;
  atomic_compare_exchange_strong(&runtime_execute, &known, address);
  return runtime_execute == address ? (uintptr_t)execute : address;
}
