// The writer's output: memory, or a small buffer in front of a stream. It goes by 32-bit words.
#ifndef ETF_WRITE_OUTPUT_H
#define ETF_WRITE_OUTPUT_H

#include "record/view.h"

typedef struct etf_output {
  uint8_t *cursor, *buffer, *buffer_end;
  const etf_stream *stream; // Null when `buffer` is the whole dump.
  etf_status status;
  uint32_t position;  // From the start of the file.
  uint32_t vtables;   // The position of the shared vtables.
  uint32_t names_end; // The position of the end of the current view's names.
  const etf_view *view;
} etf_output;

void etf_output_flush(etf_output *out);
void etf_put32(etf_output *out, uint32_t word);
void etf_put64(etf_output *out, uint64_t value);
void etf_put_words(etf_output *out, const void *words, uint32_t size_bytes);

// Pads to a multiple of 8.
void etf_put_padding(etf_output *out);

// A field that points to `position`, or to a name; the latter is zero for no name.
void etf_put_offset(etf_output *out, uint32_t position);
void etf_put_name(etf_output *out, uint32_t id);

// Starts a table whose vtable lies `vtable` bytes into the shared ones.
void etf_put_table(etf_output *out, uint32_t vtable);

// A table with one field, which points to what follows it: an Event, or a TensorList.
void etf_put_holder(etf_output *out, uint32_t vtable);

#endif
