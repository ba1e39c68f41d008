// Profiles TVM's Relax VM through etfast's C API. The VM calls `instrument` before and after each
// of its Call instructions. This builds into a library that tvm_ffi.load_module takes.
#include <etfast/etfast.h>

#include <tvm/ffi/c_api.h>

#include <string.h>

// The VM's arguments to an instrument; the call's own follow them.
enum { FUNCTION, NAME, IS_BEFORE, RESULT, LEAST_ARGUMENTS };
enum { MAX_DEPTH = 64, GO_ON = 0 };

// One VM, on one thread at a time.
static etf_recorder recorder;
static etf_span open_spans[MAX_DEPTH];
static uint32_t depth, call_count;

static const char *text_of(const TVMFFIAny *value) {
  switch (value->type_index) {
  case kTVMFFIRawStr:
    return value->v_c_str;
  case kTVMFFISmallStr:
    return value->v_bytes;
  case kTVMFFIStr:
    return ((const TVMFFIByteArray *)(value->v_obj + 1))->data;
  default:
    return NULL;
  }
}

static int fail(const char *message) {
  TVMFFIErrorSetRaisedFromCStr("RuntimeError", message);
  return -1;
}

static int check(etf_status status) {
  return status == ETF_OK ? 0 : fail(etf_status_message(status));
}

// Allocating tensors and checking shapes get no span, so that they count as the executor's
// overhead.
static bool is_operator(const char *name) {
  return name && strncmp(name, "vm.builtin.", strlen("vm.builtin.")) != 0;
}

// TVM finds a library's functions by this prefix, and they all have this form.
// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, readability-identifier-naming,
// misc-unused-parameters)
#define TVM_FUNCTION(name)                                                                         \
  TVM_FFI_DLL_EXPORT int __tvm_ffi_##name(                                                         \
      __attribute__((unused)) void *self, __attribute__((unused)) const TVMFFIAny *arguments,      \
      __attribute__((unused)) int32_t count, __attribute__((unused)) TVMFFIAny *result)

TVM_FUNCTION(instrument) {
  *result = (TVMFFIAny){.type_index = kTVMFFIInt, .v_int64 = GO_ON};
  if (count < LEAST_ARGUMENTS || !is_operator(text_of(&arguments[NAME])))
    return 0;
  if (arguments[IS_BEFORE].v_int64) {
    etf_set_instruction(&recorder, 0, call_count++);
    if (depth++ < MAX_DEPTH)
      open_spans[depth - 1] = etf_span_begin(&recorder, text_of(&arguments[NAME]));
  } else if (depth && --depth < MAX_DEPTH) {
    etf_span_end(&recorder, open_spans[depth]);
  }
  return 0;
}

TVM_FUNCTION(open) {
  return check(etf_recorder_open(&recorder, NULL));
}

// run(function, arguments...): calls the VM's function as one run, and returns its result.
TVM_FUNCTION(run) {
  if (count < 1 || arguments[0].type_index != kTVMFFIFunction)
    return fail("run takes a function of the VM, and then its arguments");
  depth = call_count = 0;
  etf_run_begin(&recorder, "Execute");
  const int failed =
      TVMFFIFunctionCall(arguments[0].v_obj, (TVMFFIAny *)arguments + 1, count - 1, result);
  if (!failed)
    etf_run_end(&recorder);
  return failed;
}

// close(path): writes the dump.
TVM_FUNCTION(close) {
  if (count != 1 || !text_of(arguments))
    return fail("close takes the dump's path");
  const etf_status status = etf_write_file(&recorder, text_of(arguments));
  etf_recorder_close(&recorder);
  return check(status);
}
// NOLINTEND(*-reserved-identifier, cert-dcl*, readability-identifier-naming,
// misc-unused-parameters)
