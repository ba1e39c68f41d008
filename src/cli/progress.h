// A long loop: its progress on a terminal, and Ctrl-C to end it early.
#ifndef ETF_CLI_PROGRESS_H
#define ETF_CLI_PROGRESS_H

#include <etfast/types.h>

// From now on Ctrl-C ends the loops, so that what was recorded is kept. A second one ends the
// program.
void etf_progress_catch_interrupt(void);
bool etf_progress_was_interrupted(void);

typedef struct etf_progress {
  const char *what;
  uint64_t count, begun, next_update_ns;
} etf_progress;

// for (etf_progress loop = {"run", count}; etf_progress_next(&loop);)
bool etf_progress_next(etf_progress *loop);

#endif
