// Getting at a file's bytes.
#include "base/input.h"

#include "format/bytes.h"
#include "os/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_PIPED_BYTES (UINT64_C(3) << 30) // A 2 GiB dump as base64.

enum {
  HEADER_BYTES = 256, // More than a dump's or a log's.
  LARGEST_PAGE_BYTES = 64 << 10,
  EVENTS_IN_MEMORY = 1 << 20
};

static etf_status read_whole(etf_input *input, int file, size_t known_bytes, etf_error *error) {
  ETF_ARRAY(uint8_t) bytes = {0};
  etf_status status = ETF_OK;
  for (ssize_t got = 1; got && status == ETF_OK;) {
    if (bytes.count > MAX_PIPED_BYTES && bytes.count > known_bytes)
      status = ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                        "more than 3 GiB came through a pipe; save it to a file");
    else if (!ETF_RESERVE(bytes, bytes.count <= known_bytes && known_bytes ? known_bytes + 1
                                                                           : bytes.count + 65536))
      status = ETF_NO_MEMORY(error);
    else if ((got = read(file, bytes.items + bytes.count,
                         (unsigned)ETF_MIN(bytes.capacity - bytes.count, 1U << 30))) >= 0)
      bytes.count += (size_t)got;
    else if (errno != EINTR)
      status = ETF_FAIL(error, ETF_ERROR_IO, "cannot read it: %s", strerror(errno));
  }
  *input = (etf_input){bytes.items, bytes.count, false, input->id};
  return status;
}

// False if it cannot be mapped.
static bool map_whole(etf_input *input, int file, size_t size_bytes, etf_text header) {
  uint8_t *mapping = etf_pages_map_copy(file, size_bytes, ETF_MIN(header.size_bytes, size_bytes));
  if (!mapping)
    return false;
  memcpy(mapping, header.data, ETF_MIN(header.size_bytes, size_bytes));
  *input = (etf_input){mapping, size_bytes, true, input->id};
  return true;
}

// A read can meet a write halfway, so it takes two that agree.
static etf_text read_header(int file, char header[HEADER_BYTES]) {
  char again[HEADER_BYTES];
  for (int tries = 0;; tries++) {
    const int64_t got = etf_file_read_at(file, header, HEADER_BYTES, 0);
    if (got <= 0)
      return (etf_text){header, 0};
    if (tries == 8 || (etf_file_read_at(file, again, HEADER_BYTES, 0) == got &&
                       memcmp(header, again, (size_t)got) == 0))
      return (etf_text){header, (size_t)got};
  }
}

static etf_status open_input(etf_input *input, const char *path, bool may_map, etf_error *error) {
  *input = (etf_input){0};
  bool is_stdin = strcmp(path, "-") == 0;
  int file = is_stdin ? STDIN_FILENO : etf_file_open_to_read(path);
  if (file < 0)
    return ETF_FAIL(error, ETF_ERROR_IO, "cannot open it: %s", strerror(errno));
  char first_bytes[HEADER_BYTES];
  const etf_text header = is_stdin ? (etf_text){0} : read_header(file, first_bytes);
  etf_file_facts facts;
  size_t known_bytes = 0;
  if (etf_file_describe(file, &facts) && facts.is_regular) {
    input->id = facts.id;
    if (!is_stdin && facts.size_bytes <= SIZE_MAX / 2)
      known_bytes = (size_t)facts.size_bytes;
  }
  etf_status status = ETF_OK;
  if (!may_map || !known_bytes || !map_whole(input, file, known_bytes, header)) {
    status = read_whole(input, file, known_bytes, error);
    if (status == ETF_OK && known_bytes && input->size_bytes >= header.size_bytes && header.data)
      memcpy(input->data, header.data, header.size_bytes);
  }
  if (!is_stdin)
    close(file);
  if (status != ETF_OK)
    etf_input_close(input);
  return status;
}

etf_status etf_input_open(etf_input *input, const char *path, etf_error *error) {
  return open_input(input, path, true, error);
}

etf_status etf_input_read(etf_input *input, const char *path, etf_error *error) {
  return open_input(input, path, false, error);
}

void etf_input_close(etf_input *input) {
  if (input->mapped)
    etf_pages_unmap(input->data, input->size_bytes);
  else
    free(input->data);
  *input = (etf_input){0};
}

void etf_inputs_pace(const etf_inputs *inputs, size_t *unreleased, size_t events) {
  *unreleased += events;
  if (*unreleased < EVENTS_IN_MEMORY)
    return;
  *unreleased = 0;
  // The first page has our copy of the header.
  for (const etf_input *input = inputs->items; input != ETF_END_OF(*inputs); input++)
    if (input->mapped && input->size_bytes > LARGEST_PAGE_BYTES)
      etf_pages_evict(input->data + LARGEST_PAGE_BYTES, input->size_bytes - LARGEST_PAGE_BYTES);
}
