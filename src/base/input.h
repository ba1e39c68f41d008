// A file's bytes: mapped where possible, and read whole from a pipe.
#ifndef ETF_BASE_INPUT_H
#define ETF_BASE_INPUT_H

#include "base/error.h"

typedef struct etf_input {
  uint8_t *data;
  size_t size_bytes;
  bool mapped;
} etf_input;

// "-" is standard input. The message does not name the file.
etf_status etf_input_open(etf_input *input, const char *path, etf_error *error);
// The same, but as a private copy, which no later change to the file can reach.
etf_status etf_input_read(etf_input *input, const char *path, etf_error *error);
void etf_input_close(etf_input *input);

static inline etf_text etf_input_bytes(const etf_input *input) {
  return (etf_text){(const char *)input->data, input->size_bytes};
}

#endif
