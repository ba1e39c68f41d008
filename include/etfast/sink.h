// Sinks take the bytes of logged tensors; the dump holds only their offsets.
// The caller owns a sink. It may outlive the recorder, and must stay valid until the recorder's
// last dump is written or another sink is set. None of these three takes a lock.
#ifndef ETFAST_SINK_H
#define ETFAST_SINK_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

// To implement one, make this the first member of your own struct.
typedef struct etf_sink {
  // Stores the bytes and says where, or returns an error.
  etf_status (*write)(struct etf_sink *sink, const void *data, size_t size_bytes, uint64_t *offset);

  // Optional, for a sink that buffers; called before a dump is written. On an error, values that
  // reach past `*stored_bytes` are taken out of the log and counted as lost.
  etf_status (*flush)(struct etf_sink *sink, uint64_t *stored_bytes);

  // Optional: streams everything stored so far, from offset 0. Merging threads needs it.
  etf_status (*read)(struct etf_sink *sink, const etf_stream *to);
} etf_sink;

// Stores tensors in the caller's memory, laid out as ExecuTorch's BufferDataSink does it.
typedef struct etf_buffer_sink {
  etf_sink sink;
  uint8_t *memory;
  size_t size_bytes, alignment;
  size_t used_bytes; // Save this much of `memory` beside the dump.
} etf_buffer_sink;

// Each tensor's address is a multiple of `alignment`, a power of two; 0 means 64.
ETF_API etf_status etf_buffer_sink_init(etf_buffer_sink *sink, void *memory, size_t size_bytes,
                                        size_t alignment);

// Hands each tensor straight to a callback, back to back. After one failed write the position is
// unknown, so every later tensor is refused.
typedef struct etf_stream_sink {
  etf_sink sink;
  etf_stream stream;
  uint64_t used_bytes;
  etf_status status;
} etf_stream_sink;

ETF_API etf_status etf_stream_sink_init(etf_stream_sink *sink, etf_stream stream);

ETF_END_DECLS

#endif
