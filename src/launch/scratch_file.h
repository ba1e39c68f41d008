// A file without a name, which the runner reads by `path`. It goes with this process.
#ifndef ETF_LAUNCH_SCRATCH_FILE_H
#define ETF_LAUNCH_SCRATCH_FILE_H

#include "base/text.h"

#include <stdio.h>

typedef struct etf_scratch_file {
  FILE *file;
  char path[32];
} etf_scratch_file;

// Failures end the command.
void etf_scratch_file_of(etf_scratch_file *scratch, etf_text bytes);

#endif
