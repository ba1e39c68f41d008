// Opening a trace from files or from memory.
#include "read/forms.h"

#include "read/files.h"

#include <stdlib.h>

static etf_status finish(etf_trace **trace, etf_status status) {
  if (status != ETF_OK) {
    etf_trace_close(*trace);
    *trace = NULL;
  } else if ((*trace)->dumps.count > 1 && !(*trace)->form) {
    (*trace)->form = "several dumps";
  }
  return status;
}

static etf_status end_recording(etf_trace *trace, etf_status status, etf_error *error) {
  if (status == ETF_OK && !ETF_APPEND(trace->recording_ends, trace->info.block_count))
    return ETF_NO_MEMORY(error);
  return status;
}

static etf_status open_files(const char *const *paths, size_t count, bool copies, etf_trace **trace,
                             etf_error *error) {
  etf_error unwanted;
  error = error ? error : &unwanted;
  *trace = calloc(1, sizeof **trace);
  if (!*trace)
    return ETF_NO_MEMORY(error);
  etf_file_reader reader = {*trace, copies, error};
  etf_status status =
      paths && count ? ETF_OK : ETF_FAIL(error, ETF_ERROR_ARGUMENT, "no file was named");
  for (size_t i = 0; i < count && status == ETF_OK; i++)
    status = paths[i] ? end_recording(*trace, etf_read_path(&reader, paths[i]), error)
                      : ETF_FAIL(error, ETF_ERROR_ARGUMENT, "a path is null");
  etf_file_reader_free(&reader);
  return finish(trace, status);
}

etf_status etf_trace_open(const char *const *paths, size_t count, etf_trace **trace,
                          etf_error *error) {
  return open_files(paths, count, false, trace, error);
}

etf_status etf_trace_open_copies(const char *const *paths, size_t count, etf_trace **trace,
                                 etf_error *error) {
  return open_files(paths, count, true, trace, error);
}

etf_status etf_trace_open_memory(const void *data, size_t size_bytes, etf_trace **trace,
                                 etf_error *error) {
  etf_error unwanted;
  error = error ? error : &unwanted;
  *trace = calloc(1, sizeof **trace);
  return finish(trace,
                *trace ? etf_read_any_form(*trace, (etf_text){data, data ? size_bytes : 0}, error)
                       : ETF_NO_MEMORY(error));
}

etf_status etf_trace_add_recording(etf_trace *trace, uint8_t *data, size_t size_bytes,
                                   etf_error *error) {
  etf_status status = etf_trace_keep(trace, data, size_bytes, error);
  if (status == ETF_OK)
    status = etf_read_any_form(trace, (etf_text){(const char *)data, size_bytes}, error);
  return end_recording(trace, status, error);
}
