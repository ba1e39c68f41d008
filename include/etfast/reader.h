// Reads ETDumps, from ETDumpGen or etfast, in any form that they are saved in.
//
// Opening checks every offset, so nothing after it can fail on the file's content. Text and
// metadata point into the trace, and last until it is closed. An open trace is read-only, and any
// number of threads may read it. docs/formats.md lists the accepted forms and the limits.
#ifndef ETFAST_READER_H
#define ETFAST_READER_H

#include <etfast/values.h>

ETF_BEGIN_DECLS

typedef struct etf_trace etf_trace;

// Bytes as they were recorded: not always UTF-8, nor terminated. `data` is null if absent.
typedef struct etf_text {
  const char *data;
  size_t size_bytes;
} etf_text;

// What went wrong, in which file, and what to do about it.
typedef struct etf_error {
  char message[768];
} etf_error;

// Reads the files, in order, as one trace. "-" is standard input, and the name of a log or a drain
// stands for all its files. Files are mapped, and must not be cut while the trace is open.
// `error` may be null. On an error `*trace` is null.
ETF_API etf_status etf_trace_open(const char *const *paths, size_t count, etf_trace **trace,
                                  etf_error *error);

// The same for bytes at any alignment, which must outlive the trace.
ETF_API etf_status etf_trace_open_memory(const void *data, size_t size_bytes, etf_trace **trace,
                                         etf_error *error);

ETF_API void etf_trace_close(etf_trace *trace);

// A span that had begun, and not ended, when a log's process died.
typedef struct etf_unfinished_span {
  etf_text name;
  int32_t chain, instruction;
  size_t thread;
} etf_unfinished_span;

typedef struct etf_trace_info {
  size_t dump_count, block_count, thread_count;
  uint64_t event_count;
  etf_losses losses; // All zero for dumps without etfast's footer.
  size_t unfinished_count;
  const etf_unfinished_span *unfinished; // Outermost first.
} etf_trace_info;

ETF_API const etf_trace_info *etf_trace_describe(const etf_trace *trace);

// A place in a dump. Opaque.
typedef struct etf_position {
  const uint8_t *data;
  uint32_t size_bytes, at;
} etf_position;

typedef struct etf_block {
  etf_text name;
  int32_t bundled_input_index;
  size_t event_count, allocator_count;

  // From the footer; zero or absent without one.
  bool has_footer;
  size_t thread;
  etf_text thread_name;
  uint64_t tick_hz;
  uint32_t clock_bits;

  etf_position events, allocators;
} etf_block;

// These return false if the index is out of range.
ETF_API bool etf_trace_block(const etf_trace *trace, size_t index, etf_block *block);
ETF_API bool etf_block_allocator(const etf_block *block, uint32_t allocator_id, etf_text *name);

typedef enum etf_event_kind {
  ETF_EVENT_UNKNOWN = 0, // Empty, or from a later schema.
  ETF_EVENT_SPAN = 1,
  ETF_EVENT_DELEGATE = 2, // A span with a delegate's id.
  ETF_EVENT_ALLOCATION = 3,
  ETF_EVENT_VALUE = 4
} etf_event_kind;

typedef struct etf_stored_value {
  int32_t tag;         // As in the file: an etf_value_kind, or a later schema's.
  etf_value_kind kind; // What is really there: ETF_VALUE_NONE if the tag's field is missing.
  bool is_present, has_output_flag, is_output;
  int64_t integer; // Also a bool.
  double number;   // A float or double.
  size_t tensor_count;
  etf_position tensors;
} etf_stored_value;

typedef struct etf_event {
  etf_event_kind kind;
  // Spans, delegate events and values.
  int32_t chain, instruction, delegate_id;
  etf_text name, delegate_name;
  // Spans and delegate events.
  uint64_t start_ticks, end_ticks;
  etf_text metadata;
  // Allocations.
  uint32_t allocator_id;
  uint64_t allocation_bytes;
  // Set for values only.
  etf_stored_value value;
} etf_event;

ETF_API bool etf_block_event(const etf_block *block, size_t index, etf_event *event);

typedef struct etf_stored_tensor {
  int32_t dtype;
  uint32_t rank;
  bool has_shape; // False if sizes or strides are missing; strides are then taken as contiguous.
  int64_t offset; // In the debug buffer; -1 for an empty tensor.
  int64_t sizes[ETF_MAX_RANK], strides[ETF_MAX_RANK];
} etf_stored_tensor;

ETF_API bool etf_value_tensor(const etf_stored_value *value, size_t index,
                              etf_stored_tensor *tensor);

ETF_END_DECLS

#endif
