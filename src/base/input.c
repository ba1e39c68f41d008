// Getting at a file's bytes.
#include "base/input.h"

#include "base/array.h"
#include "format/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PIPED_BYTES (UINT64_C(3) << 30) // A 2 GiB dump as base64.

static etf_status read_whole(etf_input *input, int file, size_t known_bytes, etf_error *error) {
  ETF_ARRAY(uint8_t) bytes = {0};
  etf_status status = ETF_OK;
  for (ssize_t got = 1; got && status == ETF_OK;) {
    if (bytes.count > MAX_PIPED_BYTES && bytes.count > known_bytes)
      status = ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                        "more than 3 GiB came through a pipe; save it to a file");
    else if (!ETF_RESERVE(bytes, ETF_MAX(bytes.count, known_bytes) + 65536))
      status = ETF_NO_MEMORY(error);
    else if ((got = read(file, bytes.items + bytes.count, bytes.capacity - bytes.count)) >= 0)
      bytes.count += (size_t)got;
    else if (errno != EINTR)
      status = ETF_FAIL(error, ETF_ERROR_IO, "cannot read it: %s", strerror(errno));
  }
  *input = (etf_input){bytes.items, bytes.count, false};
  return status;
}

static etf_status open_input(etf_input *input, const char *path, bool may_map, etf_error *error) {
  *input = (etf_input){0};
  bool is_stdin = strcmp(path, "-") == 0;
  int file = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return ETF_FAIL(error, ETF_ERROR_IO, "cannot open it: %s", strerror(errno));
  struct stat info = {0};
  void *mapping = MAP_FAILED;
  size_t known_bytes = 0;
  if (fstat(file, &info) == 0 && !is_stdin && S_ISREG(info.st_mode) &&
      (uint64_t)info.st_size <= SIZE_MAX / 2)
    known_bytes = (size_t)info.st_size;
  if (may_map && known_bytes)
    mapping = mmap(NULL, known_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  etf_status status = ETF_OK;
  if (mapping != MAP_FAILED)
    *input = (etf_input){mapping, (size_t)info.st_size, true};
  else
    status = read_whole(input, file, known_bytes, error);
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
    munmap(input->data, input->size_bytes);
  else
    free(input->data);
  *input = (etf_input){0};
}
