// A library registers its kernels as it loads. The wheel's links PyTorch and Python's own library.
#include "measure/passes.h"

#include "base/printer.h"
#include "device/protocol.h"
#include "measure/hand_over.h"
#include "os/command.h"
#include "os/system.h"
#include "read/file_kinds.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define RESTARTED_VARIABLE "ETFAST_RESTARTED"

// It prints two paths, and imports neither package.
static const char find_paths[] =
    "import importlib.util, os, site, sysconfig\n"
    "site.main()\n"
    "site.addsitedir(site.getusersitepackages())\n"
    "get = sysconfig.get_config_var\n"
    "print(os.path.join(get('PYTHONFRAMEWORKPREFIX') or get('LIBDIR'), get('INSTSONAME')))\n"
    "spec = importlib.util.find_spec('executorch')\n"
    "print(os.path.realpath(list(spec.submodule_search_locations)[0]) if spec else '')\n";

static void load_own_library(const etf_runtime *runtime, const char *path) {
  etf_error error;
  etf_require(etf_refuse_other_path(path, ETF_FILE_OTHER, &error), &error);
  char *whole = realpath(path, NULL);
  if (!runtime->load_library(whole ? whole : path))
    etf_die("--load-library: %s", dlerror());
  free(whole);
}

// Null if the runtime has all that the models call, or if the wheel would not help.
static const char *missing_llm_kernel(const etf_runtime *runtime, const etf_program *program) {
  static char name[2100];
  for (size_t i = 0; i < program->operators.count; i++) {
    const etf_operator *one = &program->operators.items[i];
    snprintf(name, sizeof name, "%s%s%s", one->name.data, one->overload.size_bytes ? "." : "",
             one->overload.data);
    if (etf_text_starts_with(one->name, "llama::") && !runtime->has_operator(name))
      return name;
  }
  return NULL;
}

static void restart_on(const char *package, char **words) {
  char *runtime = etf_find_library(package, "lib", "libexecutorch"),
       *self = etf_system_program_path();
  if (runtime && self) {
    const char *variable = strstr(runtime, ".dylib") ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
    const char *others = getenv(variable);
    char paths[4 * PATH_MAX];
    snprintf(paths, sizeof paths, "%s/lib%s%s", package, others && *others ? ":" : "",
             others ? others : "");
    setenv(variable, paths, 1);
    setenv(RESTARTED_VARIABLE, "1", 1);
    etf_hand_over_before_restart();
    execv(self, words);
  }
  free(runtime);
  free(self);
}

static void load_llm_kernels(const etf_runtime *runtime, const char *kernel, char **words) {
  char python[PATH_MAX] = "", package[PATH_MAX] = "",
       cause[1024] = "the package has no such library";
  etf_printer paths = {0};
  etf_command_capture_python(find_paths, etf_printer_stream(&paths));
  etf_print_bytes(&paths, "", 1);
  if (!paths.error)
    sscanf(paths.bytes.items, "%1023[^\n]\n%1023[^\n]", python, package);
  free(paths.bytes.items);
  const bool has_python = *python && dlopen(python, RTLD_LAZY | RTLD_GLOBAL);
  char *library =
      etf_find_library(runtime->folder, "extension/llm/custom_ops", "libcustom_ops_aot_lib");
  const bool is_loaded = library && runtime->load_library(library);
  if (library && !is_loaded)
    snprintf(cause, sizeof cause, "%s", dlerror());
  free(library);
  if (is_loaded)
    return;
  // A build in a clone runs on a copy of ExecuTorch that has no PyTorch beside it.
  if (*package && strcmp(package, runtime->folder) != 0 && !getenv(RESTARTED_VARIABLE))
    restart_on(package, words);
  etf_die("the model calls %s, whose kernel is in ExecuTorch's wheel and needs the PyTorch that it "
          "was built for: "
          "`pip install executorch==%s torch` brings both%s. The loader says: %s",
          kernel, *runtime->version ? runtime->version : ETF_EXECUTORCH_NEWEST,
          has_python ? "" : ". It also needs a python3 with a shared libpython", cause);
}

void etf_load_kernels(const etf_runtime *runtime, const etf_workload *work,
                      const etf_run_plan *plans, size_t plan_count, char **words) {
  for (size_t i = 0; i < work->libraries.count; i++)
    load_own_library(runtime, work->libraries.items[i]);
  for (size_t i = 0; i < plan_count; i++) {
    const char *kernel = missing_llm_kernel(runtime, &plans[i].program);
    etf_load_backends(runtime, &plans[i]);
    if (kernel && getenv(ETF_CHECKPOINTS_VARIABLE))
      etf_die(
          "the model calls %s. The wheel's kernel for that needs PyTorch, so it cannot run with "
          "--device. Export the model without `use_sdpa_with_kv_cache`, or name a library that "
          "was built for the device with --load-library",
          kernel);
    if (kernel)
      load_llm_kernels(runtime, kernel, words);
  }
}
