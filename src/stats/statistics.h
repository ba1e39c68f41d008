// Percentiles, and whether two samples differ.
#ifndef ETF_STATS_STATISTICS_H
#define ETF_STATS_STATISTICS_H

#include "base/array.h"

typedef ETF_ARRAY(double) etf_samples;

// A time with the recording that it is from. They stay in the order of their runs.
typedef struct etf_timing {
  double us;
  uint32_t recording;
} etf_timing;

typedef ETF_ARRAY(etf_timing) etf_timings;

typedef struct etf_distribution {
  double mean, min, p10, p50, p90, p99, max; // NaN without samples.
} etf_distribution;

// Interpolates as numpy's default does. It reorders the samples, in linear time.
etf_distribution etf_distribution_of(etf_samples *samples);

static inline etf_distribution etf_distribution_times(etf_distribution of, double factor) {
  return (etf_distribution){of.mean * factor, of.min * factor, of.p10 * factor, of.p50 * factor,
                            of.p90 * factor,  of.p99 * factor, of.max * factor};
}

// With fewer runs than this on a side, nothing can be told from noise.
#define ETF_MIN_COMPARED_RUNS 3

// The chance of taking noise for a difference that we accept.
#define ETF_SIGNIFICANCE 0.01

// Whether the two differ beyond chance at `level`. It sorts both.
bool etf_samples_differ(etf_samples *a, etf_samples *b, double level);

#endif
