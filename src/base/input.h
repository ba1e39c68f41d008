// A file's bytes: mapped where possible, and read whole from a pipe.
#ifndef ETF_BASE_INPUT_H
#define ETF_BASE_INPUT_H

#include "base/array.h"
#include "base/error.h"
#include "os/files.h"

typedef struct etf_input {
  uint8_t *data;
  size_t size_bytes;
  bool mapped;
  etf_file_id id; // Zero unless it is a regular file.
} etf_input;

// "-" is standard input. The message does not name the file. Its first bytes stay as they were
// before its size was taken, so a file that is growing has all that its header promises.
etf_status etf_input_open(etf_input *input, const char *path, etf_error *error);
// The same, but as a private copy, which no later change to the file can reach.
etf_status etf_input_read(etf_input *input, const char *path, etf_error *error);
void etf_input_close(etf_input *input);

typedef ETF_ARRAY(etf_input) etf_inputs;

// Keeps a walk through large files from holding all of them in memory. `*unreleased` starts at 0,
// and `events` were read since the last call.
void etf_inputs_pace(const etf_inputs *inputs, size_t *unreleased, size_t events);

static inline etf_text etf_input_bytes(const etf_input *input) {
  return (etf_text){(const char *)input->data, input->size_bytes};
}

#endif
