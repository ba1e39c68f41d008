// The ways to write a dump that need a heap or a file system.
#include "os/files.h"
#include "os/system.h"
#include "write/dump.h"

#include <etfast/host.h>
#include <etfast/writer.h>

#include <stdlib.h>

static etf_status write_to_stdio(void *file, const void *data, size_t size_bytes) {
  return fwrite(data, 1, size_bytes, file) == size_bytes ? ETF_OK : ETF_ERROR_IO;
}

etf_stream etf_stdio_stream(void *file) {
  return (etf_stream){write_to_stdio, file};
}

etf_status etf_write_file(etf_recorder *recorder, const char *path) {
  size_t size_bytes;
  etf_new_file file;
  etf_status status = path ? etf_etdump_size(recorder, &size_bytes) : ETF_ERROR_ARGUMENT;
  if (status == ETF_OK)
    status = etf_file_size_allowed(size_bytes) ? etf_new_file_open(&file, path) : ETF_ERROR_IO;
  if (status != ETF_OK)
    return status;
  const etf_stream stream = etf_stdio_stream(file.file);
  return etf_new_file_finish(&file, etf_write_etdump(recorder, &stream));
}

// Faulting fresh pages in one by one would take longer than writing the dump does.
static void prefault(void *memory, size_t size_bytes) {
  const size_t grain = 64 << 10; // A multiple of every page size.
  const size_t skipped = (0 - (uintptr_t)memory) % grain;
  if (size_bytes > 16 * grain)
    etf_system_populate((uint8_t *)memory + skipped, (size_bytes - skipped) / grain * grain);
}

etf_status etf_write_alloc(etf_recorder *recorder, void **dump, size_t *size_bytes) {
  etf_view view;
  etf_dump_plan plan;
  *dump = NULL;
  *size_bytes = 0;
  etf_status status = etf_view_take(recorder, &view);
  if (status != ETF_OK || (status = etf_dump_lay_out(&plan, &view, 1)) != ETF_OK)
    return status;
  if (!(*dump = malloc(plan.size_bytes)))
    return ETF_ERROR_MEMORY;
  prefault(*dump, plan.size_bytes);
  etf_dump_to_memory(&plan, *dump);
  *size_bytes = plan.size_bytes;
  return ETF_OK;
}
