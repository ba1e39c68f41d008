// Opening a trace from files or from memory.
#include "read/forms.h"

#include "host/drain.h"

#include <stdlib.h>
#include <unistd.h>

static etf_status read_file(etf_trace *trace, const char *path, etf_error *error) {
  etf_input input;
  etf_status status = (trace->copies_files ? etf_input_read : etf_input_open)(&input, path, error);
  if (status == ETF_OK && !ETF_APPEND(trace->inputs, input)) {
    etf_input_close(&input);
    status = ETF_NO_MEMORY(error);
  }
  if (status == ETF_OK)
    status = etf_read_any_form(trace, etf_input_bytes(&input), error);
  if (status != ETF_OK)
    etf_error_name_file(error, path);
  return status;
}

static etf_status read_path(etf_trace *trace, const char *path, etf_error *error) {
  unsigned number = 0;
  etf_status status = ETF_OK;
  for (bool more = strcmp(path, "-") != 0 && access(path, F_OK) != 0; more && status == ETF_OK;
       number += more) {
    char *numbered = etf_drain_file_path(path, number);
    more = numbered && access(numbered, F_OK) == 0;
    if (more)
      status = read_file(trace, numbered, error);
    free(numbered);
  }
  return number ? status : read_file(trace, path, error);
}

static etf_status finish(etf_trace **trace, etf_status status) {
  if (status != ETF_OK) {
    etf_trace_close(*trace);
    *trace = NULL;
  } else if ((*trace)->dumps.count > 1 && !(*trace)->form) {
    (*trace)->form = "several dumps";
  }
  return status;
}

static etf_status open_files(const char *const *paths, size_t count, bool copies, etf_trace **trace,
                             etf_error *error) {
  etf_error unwanted;
  error = error ? error : &unwanted;
  *trace = calloc(1, sizeof **trace);
  if (!*trace)
    return ETF_NO_MEMORY(error);
  (*trace)->copies_files = copies;
  etf_status status =
      paths && count ? ETF_OK : ETF_FAIL(error, ETF_ERROR_ARGUMENT, "no file was named");
  for (size_t i = 0; i < count && status == ETF_OK; i++)
    status = paths[i] ? read_path(*trace, paths[i], error)
                      : ETF_FAIL(error, ETF_ERROR_ARGUMENT, "a path is null");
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
