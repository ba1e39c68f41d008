// Turns a recorder's log into a standard ETDump.
//
// Writing leaves the log as it is: it can be repeated, retried elsewhere after a failure, and
// followed by more recording. A dump over 2 GiB is refused with ETF_ERROR_TOO_LARGE.
// Call these on the recorder's thread, or after that thread has stopped recording.
#ifndef ETFAST_WRITER_H
#define ETFAST_WRITER_H

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

// The exact size of the dump that would be written now.
ETF_API etf_status etf_etdump_size(etf_recorder *recorder, size_t *size_bytes);

// Writes the dump to `memory`, at any alignment. `*size_bytes` gets its size, also when
// ETF_ERROR_FULL says that `capacity_bytes` is too little.
ETF_API etf_status etf_write_memory(etf_recorder *recorder, void *memory, size_t capacity_bytes,
                                    size_t *size_bytes);

// Streams the dump in order, with constant extra memory. Stops at the stream's first error.
ETF_API etf_status etf_write_etdump(etf_recorder *recorder, const etf_stream *stream);

// Writes the dump into the room kept by etf_reserve_dump_room; the next such call overwrites it.
// Should it not fit, the last runs are left out of this dump and counted as dropped in it.
ETF_API etf_status etf_write_in_place(etf_recorder *recorder, void **dump, size_t *size_bytes);

// Streams the raw log, which every etfast command reads like a dump. It is about a third of the
// size, has no 2 GiB limit, and links no writer.
ETF_API etf_status etf_write_log(etf_recorder *recorder, const etf_stream *stream);

#define ETF_FRAME_PAYLOAD_BYTES 48
#define ETF_FRAME_LINE_BYTES 84

// Turns a stream into lines of base64 with a running checksum, for a console. Opaque.
typedef struct etf_framer {
  etf_stream stream, console;
  uint32_t checksum, total_bytes, pending_bytes;
  etf_status status;
  uint8_t pending[ETF_FRAME_PAYLOAD_BYTES];
  char line[ETF_FRAME_LINE_BYTES];
} etf_framer;

// Returns the stream to write a dump or log to. `console` gets one whole line a call, newline
// included; other output may come between the lines.
ETF_API const etf_stream *etf_framer_begin(etf_framer *framer, etf_stream console);

// Sends the rest and the closing line. Returns the console's first error, if there was one.
ETF_API etf_status etf_framer_end(etf_framer *framer);

ETF_END_DECLS

#endif
