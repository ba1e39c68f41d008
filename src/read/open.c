// Opening a trace from files or from memory.
#include "read/finders.h"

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

static bool end_recording_at(etf_trace *trace, size_t block) {
  const size_t count = trace->recording_ends.count;
  return (count && trace->recording_ends.items[count - 1] >= block) ||
         ETF_APPEND(trace->recording_ends, block);
}

// `first_section` is the first that the recording added.
static etf_status end_recording(etf_trace *trace, size_t first_section, etf_error *error) {
  bool ok = true;
  for (size_t i = first_section; ok && i < trace->block_sections.count; i++)
    if (trace->block_sections.items[i].tag == ETF_TAG_TRIAL_END) {
      ok = end_recording_at(trace, trace->block_sections.items[i].block + 1);
      trace->trial_count++;
    }
  return ok && end_recording_at(trace, trace->info.block_count) ? ETF_OK : ETF_NO_MEMORY(error);
}

// The numbered files of one recording may be named one by one.
static etf_status read_recording(etf_file_reader *reader, const char *path) {
  etf_trace *trace = reader->trace;
  const uint64_t last = reader->recording;
  const size_t first_section = trace->block_sections.count;
  reader->recording = 0;
  const etf_status status = etf_read_path(reader, path);
  if (last && last == reader->recording)
    trace->recording_ends.count--;
  return status == ETF_OK ? end_recording(trace, first_section, reader->error) : status;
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
    status = paths[i] ? read_recording(&reader, paths[i])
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

etf_status etf_trace_add_recording(etf_trace *trace, etf_text log, etf_error *error) {
  const size_t first_section = trace->block_sections.count;
  const etf_status status = etf_read_any_form(trace, log, error);
  return status == ETF_OK ? end_recording(trace, first_section, error) : status;
}
