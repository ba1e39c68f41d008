// Measures how fast this machine can multiply and read.
#ifndef ETF_MEASURE_PEAKS_H
#define ETF_MEASURE_PEAKS_H

#include "format/tags.h"

// Takes about a third of a second, and 128 MiB.
etf_peaks_tag etf_measure_peaks(uint32_t threads);

#endif
