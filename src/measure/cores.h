// The CPU's cores: which to run on, and how fast and hot they are. Nothing here changes a setting.
#ifndef ETF_MEASURE_CORES_H
#define ETF_MEASURE_CORES_H

#include "base/printer.h"
#include "format/tags.h"
#include "measure/workload.h"

// For --cores, before any thread starts. Without --threads, each of those cores gets one.
void etf_pin_threads(etf_workload *work);

// Lines for the context: the device's model, its clusters, the affinity and the governor.
void etf_describe_cores(etf_printer *facts);

// Of the calling thread's core. Speed and temperature may be a millisecond old.
etf_conditions_tag etf_read_conditions(void);

#endif
