// How etfast-run gives its recordings to the command that started it: on standard output.
#ifndef ETF_MEASURE_HAND_OVER_H
#define ETF_MEASURE_HAND_OVER_H

#include <etfast/recorder.h>

// From now on, whatever kernels print goes to standard error. If the reader goes away, the process
// ends at once, since it would only disturb whatever is measured next.
void etf_hand_over_begin(void);

// Undoes that for standard output, before this program starts anew.
void etf_hand_over_before_restart(void);

// Failures end the program.
void etf_hand_over_log(etf_recorder *recorder);
void etf_hand_over_dump(const void *dump, size_t size_bytes);

#endif
