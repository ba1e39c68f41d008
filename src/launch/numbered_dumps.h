// An output that is too large for one dump becomes numbered ones, which its name then stands for.
#ifndef ETF_LAUNCH_NUMBERED_DUMPS_H
#define ETF_LAUNCH_NUMBERED_DUMPS_H

#include "base/error.h"
#include "host/drain.h"

typedef struct etf_numbered_dumps {
  etf_drain *drain;
  const char *output;
  char *name; // The output's, unless other numbered dumps have that already.
} etf_numbered_dumps;

// Free it whatever this returns. The message does not name the file.
etf_status etf_numbered_dumps_open(etf_numbered_dumps *dumps, const char *output,
                                   uint64_t expected_blocks, etf_error *error);

// When all is written: takes an older output out of the way, and tells the user.
void etf_numbered_dumps_announce(const etf_numbered_dumps *dumps);

// In place of that, if one file has taken everything: gives it the output's name. False otherwise.
bool etf_numbered_dumps_become_output(const etf_numbered_dumps *dumps);

// After a failure.
void etf_numbered_dumps_remove(const etf_numbered_dumps *dumps);

void etf_numbered_dumps_free(etf_numbered_dumps *dumps);

bool etf_fits_one_dump(const etf_trace *trace);

// Whether the output is a file, and not a stream or a device.
bool etf_can_be_numbered(const char *output);

#endif
