// Student's distribution, by the incomplete beta function's power series.
#include "stats/intervals.h"

#include <math.h>

// The series is quick where t is well above 0, as it is for any level in use.
static double share_beyond(double t, double degrees) {
  const double a = degrees / 2, b = 0.5, x = degrees / (degrees + t * t);
  double sum = 0, term = 1;
  for (size_t n = 0; term > 1e-14 * sum; n++) {
    sum += term;
    term *= x * (a + b + (double)n) / (a + 1 + (double)n);
  }
  return sum / a * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b));
}

double etf_student_quantile(double level, double degrees) {
  double low = 1, high = 1e16;
  while (high > low * (1 + 1e-10)) {
    const double middle = sqrt(low * high);
    *(share_beyond(middle, degrees) > level ? &low : &high) = middle;
  }
  return high;
}

typedef struct moments {
  double count, mean, variance;
} moments;

static moments moments_of(const etf_samples *values) {
  moments result = {.count = (double)values->count};
  for (size_t i = 0; i < values->count; i++)
    result.mean += values->items[i] / result.count;
  for (size_t i = 0; i < values->count; i++)
    result.variance += pow(values->items[i] - result.mean, 2) / (result.count - 1);
  return result;
}

static etf_interval around(double estimate, double variance, double degrees, double level) {
  const double margin = degrees >= 1 ? etf_student_quantile(level, degrees) * sqrt(variance) : NAN;
  return (etf_interval){estimate, estimate - margin, estimate + margin};
}

etf_interval etf_interval_of_mean(const etf_samples *values, double level) {
  const moments all = moments_of(values);
  return around(all.mean, all.variance / all.count, all.count - 1, level);
}

etf_interval etf_interval_of_difference(const etf_samples *a, const etf_samples *b, double level) {
  const moments x = moments_of(a), y = moments_of(b);
  const double change = y.mean - x.mean, of_x = x.variance / x.count, of_y = y.variance / y.count;
  if (a->count == 1 || b->count == 1 || of_x + of_y == 0)
    return around(change, (a->count == 1 ? y : x).variance * (1 / x.count + 1 / y.count),
                  x.count + y.count - 2, level);
  const double degrees =
      pow(of_x + of_y, 2) / (of_x * of_x / (x.count - 1) + of_y * of_y / (y.count - 1));
  return around(change, of_x + of_y, fmax(degrees, 1), level);
}

etf_interval etf_interval_of_median(const etf_samples *sorted) {
  // Two such intervals together cover the ratio of their medians with about 95% confidence.
  const double middle = (double)(sorted->count - 1) / 2, ranks = 0.7 * sqrt((double)sorted->count);
  const size_t low = (size_t)fmax(floor(middle - ranks), 0);
  return (etf_interval){NAN, sorted->items[low], sorted->items[sorted->count - 1 - low]};
}
