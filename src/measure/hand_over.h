// How etfast-run gives its recordings to the command that started it: on standard output.
#ifndef ETF_MEASURE_HAND_OVER_H
#define ETF_MEASURE_HAND_OVER_H

#include "measure/method_plan.h"

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

// Where a model has failed. It is the last thing that the runner hands over.
#define ETF_FAILURE_MARK "ETFAILED"
typedef struct etf_failure {
  char mark[sizeof ETF_FAILURE_MARK], method[1031];
  uint32_t side, instruction;
} etf_failure;

// A signal handler may call it.
void etf_hand_over_failure(const etf_method_plan *plan, size_t instruction);

// From now on, whatever kernels print goes to standard error. If the reader goes away, the process
// ends at once, since it would only disturb whatever is measured next.
void etf_hand_over_begin(void);

// Undoes that for standard output, before this program starts anew.
void etf_hand_over_before_restart(void);

// Failures end the program.
void etf_hand_over_log(etf_recorder *recorder);
void etf_hand_over_dump(const void *dump, size_t size_bytes);

ETF_END_DECLS

#endif
