// The wheel has more backends than the runner links. Each registers itself as its library loads.
#include "measure/passes.h"

#include "device/protocol.h"
#include "model/xnn_graph.h"
#include "os/command.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char find_openvino[] =
    "import glob, importlib.util, site\n"
    "site.main()\n"
    "site.addsitedir(site.getusersitepackages())\n"
    "spec = importlib.util.find_spec('openvino')\n"
    "for folder in spec.submodule_search_locations if spec else ():\n"
    "  print(*glob.glob(glob.escape(folder) + '/libs/libopenvino_c.so*')[:1], end='')\n";

static void require_openvino(void) {
  if (!getenv("OPENVINO_LIB_PATH")) {
    etf_printer path = {0};
    etf_command_capture_python(find_openvino, etf_printer_stream(&path));
    etf_print_bytes(&path, "", 1);
    if (!path.error && *path.bytes.items)
      setenv("OPENVINO_LIB_PATH", path.bytes.items, 1);
    free(path.bytes.items);
  }
  const char *path = getenv("OPENVINO_LIB_PATH");
  if (!dlopen(path ? path : "libopenvino_c.so", RTLD_NOW))
    etf_die("the model needs OpenVINO's libopenvino_c.so. Run `pip install openvino`, or name the "
            "library in OPENVINO_LIB_PATH. The loader says: %s",
            dlerror());
}

// The backend asks for these by their plain names, which also finds one that is loaded already.
static void require_qnn(void) {
  static const char *const names[] = {"libQnnSystem.so", "libQnnGpu.so", "libQnnHtp.so"};
  const char *root = getenv("QNN_SDK_ROOT");
  bool has_backend = false;
  for (size_t i = 0; i < ETF_COUNT_OF(names); i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/x86_64-linux-clang/%s", root ? root : "", names[i]);
    has_backend |= ((root && dlopen(path, RTLD_NOW)) || dlopen(names[i], RTLD_NOW)) && i;
  }
  if (!has_backend)
    etf_die(
        "the model needs Qualcomm's libQnnHtp.so. Set QNN_SDK_ROOT, or add the library's folder "
        "to LD_LIBRARY_PATH. The loader says: %s",
        dlerror());
}

static const struct {
  const char *id, *library;
  void (*require_vendors_library)(void);
} backends[] = {{"OpenvinoBackend", "libexecutorch_backend_openvino", require_openvino},
                {"QnnBackend", "libexecutorch_backend_qnn", require_qnn},
                {"CoreMLBackend", "libexecutorch_backend_coreml"},
                {"MLXBackend", "libexecutorch_backend_mlx"}};

char *etf_find_library(const char *folder, const char *inner, const char *name) {
  char path[2 * PATH_MAX];
  static const char *const endings[] = {"so", "dylib"};
  char *found = NULL;
  for (size_t i = 0; i < 2 && !found; i++) {
    snprintf(path, sizeof path, "%s/%s/%s.%s", folder, inner, name, endings[i]);
    found = realpath(path, NULL);
  }
  return found;
}

static void load_from_wheel(const etf_runtime *runtime, const char *name, etf_text needed) {
  char *library = etf_find_library(runtime->folder, "lib", name);
  if (!library)
    etf_die("the model needs %.*s, which ExecuTorch's wheel for this system does not have. If you "
            "have built it as a shared library, name that with --load-library",
            ETF_SHOW(needed));
  if (!runtime->load_library(library))
    etf_die("the model needs %.*s, which cannot be loaded: %s", ETF_SHOW(needed), dlerror());
  free(library);
}

static void load_backend(const etf_runtime *runtime, etf_text id) {
  if (etf_text_is(id, ETF_XNNPACK_BACKEND) && getenv(ETF_CHECKPOINTS_VARIABLE) &&
      access("/sys/devices/system/cpu/possible", R_OK) != 0)
    etf_die("XNNPACK cannot start on this device, because it may not read /sys/devices/system/cpu");
  for (size_t i = 0; i < ETF_COUNT_OF(backends); i++) {
    if (!etf_text_is(id, backends[i].id) || runtime->has_backend(backends[i].id))
      continue;
    load_from_wheel(runtime, backends[i].library, id);
    if (backends[i].require_vendors_library)
      backends[i].require_vendors_library();
  }
}

// A library of the user's may have them already.
static bool lacks_torchao(const etf_runtime *runtime, const etf_instruction *kernel) {
  if (!etf_text_starts_with(kernel->name, "torchao::"))
    return false;
  char name[512];
  snprintf(name, sizeof name, "%.*s%s%.*s", ETF_SHOW(kernel->name),
           kernel->overload.size_bytes ? "." : "", ETF_SHOW(kernel->overload));
  return !runtime->has_operator(name);
}

void etf_load_backends(const etf_runtime *runtime, const etf_run_plan *plan) {
  for (size_t i = 0; i < plan->methods.count; i++) {
    const etf_method *method = etf_program_method(&plan->program, plan->methods.items[i].name);
    const etf_instruction *all = etf_method_instructions(&plan->program, method);
    for (size_t k = 0; k < method->instruction_count; k++) {
      if (all[k].kind == ETF_INSTRUCTION_DELEGATE)
        load_backend(runtime, all[k].name);
      else if (lacks_torchao(runtime, &all[k]))
        load_from_wheel(runtime, "libexecutorch_kernels_torchao", all[k].name);
    }
  }
}
