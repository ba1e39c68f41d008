// Student's confidence intervals, over a few values that each stand for a whole recording.
#ifndef ETF_STATS_INTERVALS_H
#define ETF_STATS_INTERVALS_H

#include "stats/statistics.h"

// The share of intervals that may miss the truth.
#define ETF_INTERVAL_LEVEL 0.05

typedef struct etf_interval {
  double estimate, low, high; // The ends are NaN with too few values.
} etf_interval;

// The t that a share `level` of Student's distribution lies beyond, on its two sides together.
double etf_student_quantile(double level, double degrees);

etf_interval etf_interval_of_mean(const etf_samples *values, double level);

// Of the second mean less the first, by Welch. One value alone takes the other side's spread.
etf_interval etf_interval_of_difference(const etf_samples *a, const etf_samples *b, double level);

// By rank, and with no estimate. The samples must be sorted, and at least one.
etf_interval etf_interval_of_median(const etf_samples *sorted);

// Who looks again and again, and stops when the answer suits, is misled more often than the level
// says. So each look, counted from 1, gets a part of the level, and all the parts add up to it.
static inline double etf_level_of_look(size_t look) {
  return ETF_INTERVAL_LEVEL / ((double)look * (double)(look + 1));
}

#endif
