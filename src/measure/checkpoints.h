// On a device, the runner sends its log as it grows, so that a crash or a lost connection keeps the
// finished runs.
#ifndef ETF_MEASURE_CHECKPOINTS_H
#define ETF_MEASURE_CHECKPOINTS_H

#include <etfast/recorder.h>

// Elsewhere, and for null, there are none. `only_grows` is false if the log drops runs.
void etf_checkpoints_begin(etf_recorder *recorder, bool only_grows);

// Call it after each recorded run. It sends at most two a second.
void etf_checkpoint_if_due(void);

// The last thing before the process dies. A signal handler may call it.
void etf_checkpoint_now(void);

#endif
