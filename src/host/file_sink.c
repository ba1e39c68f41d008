// A buffered file for tensors. Writes go to fixed offsets, so a failed one can be tried again.
#include <etfast/host.h>

#include "os/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 64 << 10 };

static etf_status flush_file(etf_sink *base, uint64_t *stored_bytes) {
  etf_file_sink *sink = (etf_file_sink *)base;
  size_t pending = (size_t)(sink->used_bytes - sink->stored_bytes);
  etf_status status = ETF_OK;
  if (pending)
    status = sink->buffer
                 ? etf_file_write_at(sink->descriptor, sink->buffer, pending, sink->stored_bytes)
                 : ETF_ERROR_IO;
  if (status == ETF_OK)
    sink->stored_bytes = sink->used_bytes;
  *stored_bytes = sink->stored_bytes;
  return status;
}

static etf_status write_file(etf_sink *base, const void *data, size_t size_bytes,
                             uint64_t *offset) {
  etf_file_sink *sink = (etf_file_sink *)base;
  if (!sink->buffer)
    return ETF_ERROR_IO;
  if (size_bytes > BUFFER_BYTES - (sink->used_bytes - sink->stored_bytes) &&
      flush_file(base, offset) != ETF_OK)
    return ETF_ERROR_IO;
  *offset = sink->used_bytes;
  if (size_bytes <= BUFFER_BYTES)
    memcpy(sink->buffer + (sink->used_bytes - sink->stored_bytes), data, size_bytes);
  else if (etf_file_write_at(sink->descriptor, data, size_bytes, *offset) == ETF_OK)
    sink->stored_bytes += size_bytes;
  else
    return ETF_ERROR_IO;
  sink->used_bytes += size_bytes;
  return ETF_OK;
}

static etf_status read_file(etf_sink *base, const etf_stream *to) {
  etf_file_sink *sink = (etf_file_sink *)base;
  uint64_t size_bytes;
  etf_status status = sink->buffer ? flush_file(base, &size_bytes) : ETF_ERROR_IO;
  for (uint64_t at = 0; status == ETF_OK && at < size_bytes;) {
    size_t wanted = size_bytes - at < BUFFER_BYTES ? (size_t)(size_bytes - at) : BUFFER_BYTES;
    int64_t got = etf_file_read_at(sink->descriptor, sink->buffer, wanted, at);
    if (got <= 0)
      return ETF_ERROR_IO;
    status = to->write(to->context, sink->buffer, (size_t)got);
    at += (uint64_t)got;
  }
  return status;
}

etf_status etf_file_sink_open(etf_file_sink *sink, const char *path) {
  *sink = (etf_file_sink){.sink = {write_file, flush_file, read_file}, .descriptor = -1};
  if (!path)
    return ETF_ERROR_ARGUMENT;
  sink->descriptor = etf_file_open_emptied(path);
  if (sink->descriptor < 0)
    return ETF_ERROR_IO;
  sink->buffer = malloc(BUFFER_BYTES);
  return sink->buffer ? ETF_OK : ETF_ERROR_MEMORY;
}

etf_status etf_file_sink_close(etf_file_sink *sink) {
  uint64_t stored_bytes;
  etf_status status = flush_file(&sink->sink, &stored_bytes);
  if (sink->descriptor >= 0 && close(sink->descriptor) != 0)
    status = ETF_ERROR_IO;
  free(sink->buffer);
  sink->buffer = NULL;
  sink->descriptor = -1;
  return status;
}
