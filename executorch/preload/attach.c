// The stand-in is compiled against ExecuTorch's classes, so it is loaded only once the program's
// own ExecuTorch is known. Threads may race through all of this: they come to the same result.
#include "preload/preload.h"

#include "layout/layout.h"
#include "layout/package.h"
#include "os/system.h"
#include "stand_in/hooks.h"
#include "stand_in/messages.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME "libexecutorch.so"
#define STAND_IN "libetfast_etdump.so"

typedef enum verdict { NOT_JUDGED, FITS, REFUSED } verdict;

typedef struct library {
  const char *name;
  _Atomic(const char *) path; // The loader's own text, of the first copy that was met.
  _Atomic verdict verdict;
} library;

static library libraries[] = {
    {RUNTIME}, {"libexecutorch_etdump.so"}, {"libexecutorch_threadpool.so"}};

static const char *file_name(const char *path) {
  return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

// A second copy is left alone.
static bool fits(library *one, const char *path) {
  const char *first = NULL;
  if (!atomic_compare_exchange_strong(&one->path, &first, path) && strcmp(first, path) != 0)
    return false;
  if (one->verdict == NOT_JUDGED) {
    etf_error error;
    const verdict found =
        etf_layout_check(path, ETF_FOR_STAND_IN, &error) == ETF_OK ? FITS : REFUSED;
    if (atomic_compare_exchange_strong(&one->verdict, &(verdict){NOT_JUDGED}, found) &&
        found == REFUSED)
      etf_note("refused nothing is recorded: %s", error.message);
  }
  return one->verdict == FITS;
}

// The program may have linked it.
static void *open_stand_in(void) {
  void *stand_in = etf_loader_pin(STAND_IN);
  Dl_info own;
  if (stand_in || !dladdr(libraries, &own))
    return stand_in;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s" STAND_IN, (int)(file_name(own.dli_fname) - own.dli_fname),
           own.dli_fname);
  return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static _Atomic(etf_owns_tracer *) owns_tracer;

bool etf_is_stand_ins_tracer(const void *tracer) {
  return owns_tracer(tracer);
}

static void *load_stand_in(void) {
  void *runtime = etf_loader_pin(RUNTIME);
  struct link_map *map;
  if (!runtime || dlinfo(runtime, RTLD_DI_LINKMAP, (void *)&map) != 0 ||
      !fits(&libraries[0], map->l_name))
    return NULL;
  void *stand_in = open_stand_in();
  etf_attach *attach = NULL;
  if (stand_in)
    *(void **)&attach = dlsym(stand_in, "etf_stand_in_attach");
  if (!attach) {
    const char *cause = dlerror();
    etf_note("refused nothing is recorded: %s", cause ? cause : "the stand-in did not load");
    return NULL;
  }
  char version[ETF_PACKAGE_VERSION_BYTES];
  etf_package_version(map->l_name, version);
  owns_tracer = attach(runtime, version, etf_preload_label);
  etf_note("loaded");
  return stand_in;
}

// The first answer stands, since an object of the stock class must never meet our functions.
static void *attached_stand_in(void) {
  static _Atomic(void *) answer;
  static char none;
  if (!answer) {
    void *stand_in = load_stand_in();
    atomic_compare_exchange_strong(&answer, &(void *){NULL}, stand_in ? stand_in : &none);
  }
  return answer == &none ? NULL : answer;
}

// Wheels before 1.5 have the runtime inside their Python module, and no tracing.
static void note_old_wheel(const char *path) {
  const char *inside = strstr(path, "/executorch/extension/");
  char runtime[PATH_MAX], version[ETF_PACKAGE_VERSION_BYTES];
  if (!inside)
    return;
  snprintf(runtime, sizeof runtime, "%.*s/executorch/lib/" RUNTIME, (int)(inside - path), path);
  etf_package_version(runtime, version);
  if (*version && access(runtime, F_OK) != 0)
    etf_note("refused nothing is recorded: the wheel of ExecuTorch %s has no tracing; pip install "
             "executorch==" ETF_EXECUTORCH_NEWEST,
             version);
}

static bool is_to_divert(const char *path) {
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
    if (strcmp(file_name(path), libraries[i].name) == 0)
      return fits(&libraries[i], path);
  note_old_wheel(path);
  return false;
}

void *etf_choose_target(const char *symbol, void *original) {
  Dl_info home;
  void *stand_in =
      dladdr(original, &home) && is_to_divert(home.dli_fname) ? attached_stand_in() : NULL;
  if (!stand_in)
    return original;
  etf_find_hook *find_hook;
  *(void **)&find_hook = dlsym(stand_in, "etf_stand_in_find_hook");
  void *target = find_hook(symbol, original);
  if (!target)
    target = dlsym(stand_in, symbol);
  return target ? target : original;
}

// Now rather than at the first call, so that workers that are forked before it are one recording.
__attribute__((constructor)) static void attach_if_linked(void) {
  const int host_errno = errno;
  if (etf_loader_pin(RUNTIME))
    attached_stand_in();
  dlerror();
  errno = host_errno;
}
