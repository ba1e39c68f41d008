// A long loop: its progress on a terminal, and Ctrl-C to end it early.
#ifndef ETF_TERMINAL_PROGRESS_H
#define ETF_TERMINAL_PROGRESS_H

#include <etfast/types.h>

// From now on Ctrl-C ends the loops, here and in a child, so that what was recorded is kept. The
// child may get it twice, from the terminal and from its parent, and must outlast both.
void etf_progress_catch_interrupt(bool second_one_ends);
bool etf_progress_was_interrupted(void);

typedef struct etf_progress {
  const char *what;
  uint64_t count;       // UINT64_MAX for no limit.
  uint64_t deadline_ns; // 0 for none. There are two rounds in any case.
  uint64_t begun, next_update_ns;
} etf_progress;

// for (etf_progress loop = {"run", count}; etf_progress_next(&loop);)
bool etf_progress_next(etf_progress *loop);
// Sets the deadline, from now; 0 for none.
void etf_progress_limit(etf_progress *loop, double seconds);
bool etf_progress_is_over(const etf_progress *loop);

// Writes over the line; "" clears it.
void etf_progress_show(const char *text);

// Set on a device, whose standard error leads to a terminal at the other end of the connection.
#define ETF_PROGRESS_VARIABLE "ETFAST_PROGRESS"

// Waits, unless Ctrl-C comes.
void etf_progress_cool_down(uint64_t wait_ns);

#endif
