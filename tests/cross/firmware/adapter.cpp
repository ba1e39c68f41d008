// The adapter with a buffer, for a board. The test looks at what this needs from outside.
#include <etfast/executorch.hpp>

size_t trace_once(uint8_t *buffer, size_t size_bytes,
                  void (*run)(executorch::runtime::EventTracer *)) {
  etfast::DeferredETDumpGen tracer({buffer, size_bytes});
  run(&tracer);
  return tracer.get_etdump_data().size;
}
