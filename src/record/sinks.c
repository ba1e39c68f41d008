// The two sinks that need no operating system.
#include <etfast/sink.h>

#include "format/bytes.h"

enum { DEFAULT_ALIGNMENT = 64 };

static etf_status write_to_buffer(etf_sink *sink, const void *data, size_t size_bytes,
                                  uint64_t *offset) {
  etf_buffer_sink *buffer = (etf_buffer_sink *)sink;
  size_t used = buffer->used_bytes, left = buffer->size_bytes - used;
  *offset = used;
  if (!size_bytes)
    return ETF_OK;
  size_t padding = (0 - ((uintptr_t)buffer->memory + used)) & (buffer->alignment - 1);
  if (padding > left || size_bytes > left - padding)
    return ETF_ERROR_FULL;
  *offset = used + padding;
  buffer->used_bytes = used + padding + size_bytes;
  if (padding)
    etf_zero(buffer->memory + used, padding);
  etf_copy(buffer->memory + used + padding, data, size_bytes);
  return ETF_OK;
}

static etf_status read_buffer(etf_sink *sink, const etf_stream *to) {
  const etf_buffer_sink *buffer = (const etf_buffer_sink *)sink;
  return buffer->used_bytes ? to->write(to->context, buffer->memory, buffer->used_bytes) : ETF_OK;
}

etf_status etf_buffer_sink_init(etf_buffer_sink *sink, void *memory, size_t size_bytes,
                                size_t alignment) {
  bool valid = (memory || !size_bytes) && (alignment & (alignment - 1)) == 0;
  etf_zero(sink, sizeof *sink);
  sink->sink.write = write_to_buffer;
  sink->sink.read = read_buffer;
  sink->memory = memory;
  sink->size_bytes = valid ? size_bytes : 0;
  sink->alignment = alignment ? alignment : DEFAULT_ALIGNMENT;
  return valid ? ETF_OK : ETF_ERROR_ARGUMENT;
}

static etf_status write_to_stream(etf_sink *sink, const void *data, size_t size_bytes,
                                  uint64_t *offset) {
  etf_stream_sink *stream = (etf_stream_sink *)sink;
  if (stream->status == ETF_OK)
    stream->status = stream->stream.write(stream->stream.context, data, size_bytes);
  *offset = stream->used_bytes;
  if (stream->status == ETF_OK)
    stream->used_bytes += size_bytes;
  return stream->status;
}

etf_status etf_stream_sink_init(etf_stream_sink *sink, etf_stream stream) {
  etf_zero(sink, sizeof *sink);
  sink->sink.write = write_to_stream;
  sink->stream.write = stream.write;
  sink->stream.context = stream.context;
  return sink->status = stream.write ? ETF_OK : ETF_ERROR_ARGUMENT;
}
