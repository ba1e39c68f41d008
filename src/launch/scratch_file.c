// A child inherits the descriptor.
#include "launch/scratch_file.h"

#include "terminal/command_line.h"

#include <errno.h>

void etf_scratch_file_of(etf_scratch_file *scratch, etf_text bytes) {
  FILE *file = scratch->file = tmpfile();
  if (!file || (bytes.size_bytes && fwrite(bytes.data, bytes.size_bytes, 1, file) != 1) ||
      fflush(file) != 0)
    etf_die("cannot write a temporary file: %s", strerror(errno));
  snprintf(scratch->path, sizeof scratch->path, "/dev/fd/%d", fileno(file));
}
