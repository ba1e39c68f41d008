// Each module's own time, whatever the report's rows are by.
#ifndef ETF_REPORT_OWN_TIMES_H
#define ETF_REPORT_OWN_TIMES_H

#include "report/report.h"

typedef struct etf_own_time {
  uint32_t group;
  etf_layer layer;  // With no module for the time whose layer is not known.
  double us;        // In all typical runs.
  double hidden_us; // The part of it in blocks that hide their layers.
} etf_own_time;

// A zeroed one is empty.
typedef struct etf_own_times {
  etf_dictionary modules, keys;
  ETF_ARRAY(etf_own_time) all;
} etf_own_times;

// False when memory runs out.
bool etf_own_times_add(etf_own_times *times, etf_own_time more);

// Gives each group its slowest layer, with its time still as a sum, and frees the times.
void etf_own_times_finish(etf_own_times *times, etf_report *report);

#endif
