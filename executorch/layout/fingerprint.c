// A class that etfast comes to use needs a row here.
#include "layout/fingerprint.h"

#include "format/fnv.h"
#include "layout/package.h"

#include <stdlib.h>

enum { BOTH = ETF_FOR_RUNNER | ETF_FOR_STAND_IN };

const etf_interface etf_interfaces[] = {
    {"runtime/core/event_tracer.h",
     "EventTracer EventTracerEntry EventTracerFilterBase EventTracerProfilingLevel "
     "EventTracerDebugLogLevel LoggedEValueType DelegateDebugIdType AllocatorID ChainID "
     "DebugHandle DelegateDebugIntId kUnsetChainId kUnsetDebugHandle kUnsetDelegateDebugIntId",
     BOTH},
    // Every function counts: one that the stand-in lacks would go to the stock class.
    {"devtools/etdump/etdump_flatcc.h", "ETDumpGen ETDumpResult ETDumpStaticAllocator", BOTH, "*"},
    {"devtools/etdump/data_sinks/data_sink_base.h", "DataSinkBase", BOTH},
    {"devtools/etdump/data_sinks/buffer_data_sink.h", "BufferDataSink", BOTH},
    {"runtime/platform/platform.h",
     "PalImpl et_tick_ratio_t et_pal_log_level_t "
     "pal_current_ticks_method pal_ticks_to_ns_multiplier_method pal_emit_log_message_method",
     BOTH},
    {"runtime/platform/types.h", "et_timestamp_t", BOTH},
    {"runtime/core/error.h", "Error error_code_t", BOTH, .up_to = "Ok"},
    {"runtime/core/result.h", "Result", BOTH},
    {"runtime/core/span.h", "Span", BOTH},
    {"runtime/core/array_ref.h", "ArrayRef", BOTH},
    {"runtime/core/tag.h", "Tag EXECUTORCH_FORALL_TAGS", BOTH},
    {"runtime/core/evalue.h", "EValue BoxedEvalueList", BOTH},
    {"runtime/core/portable_type/tensor.h", "Tensor", BOTH},
    {"runtime/core/portable_type/tensor_impl.h", "TensorImpl", BOTH},
    {"runtime/core/portable_type/scalar_type.h", "ScalarType", BOTH, .up_to = "{"},
    {"runtime/core/portable_type/device.h", "Device DeviceIndex", BOTH},
    {"runtime/core/portable_type/device.h", "DeviceType", BOTH, .up_to = "CUDA"},
    {"runtime/core/device_allocator.h", "DeviceAllocator", BOTH, .up_to = "device_type"},
    {"runtime/executor/method_meta.h", "MethodMeta", BOTH, "name num_instructions uses_backend"},
    {"runtime/executor/method.h", "Method", BOTH,
     "execute method_meta inputs_size get_value get_input_index get_event_tracer set_input "
     "set_inputs "
     "outputs_size get_output",
     true},
    {"runtime/executor/program.h", "Program", BOTH,
     "Verification load load_method method_meta num_methods get_method_name", true},
    {"extension/data_loader/file_data_loader.h", "FileDataLoader", ETF_FOR_STAND_IN, "from", true},
    {"extension/data_loader/mmap_data_loader.h", "MmapDataLoader", ETF_FOR_STAND_IN, "from", true},
    {"runtime/backend/interface.h", "BackendInterface Backend CompileSpec", ETF_FOR_RUNNER},
    {"runtime/backend/backend_execution_context.h", "BackendExecutionContext", ETF_FOR_RUNNER,
     .up_to = "method_name_"},
    {"runtime/core/freeable_buffer.h", "PointerData", ETF_FOR_RUNNER},
    {"extension/module/module.h", "Module", ETF_FOR_RUNNER, "Module load load_method method",
     true}};

const size_t etf_interface_count = sizeof etf_interfaces / sizeof *etf_interfaces;

uint64_t etf_fingerprint_interface(const char *library_path, const etf_interface *interface) {
  char *text = etf_package_read(library_path, "include/executorch/", interface->header);
  const uint64_t hash = text ? etf_outline_hash(interface, text) : 0;
  free(text);
  return hash;
}

uint64_t etf_fingerprint_file(const char *path) {
  size_t size_bytes;
  char *bytes = etf_read_whole(path, &size_bytes);
  const uint64_t hash = bytes ? etf_fnv(ETF_FNV_BASIS, bytes, size_bytes) : 0;
  free(bytes);
  return hash;
}
