// Latencies are skewed and have outliers, so everything here goes by rank.
#include "stats/statistics.h"

#include <math.h>
#include <stdlib.h>

// Puts the kth smallest value in its place, with none larger before it and none smaller after.
static void select_kth(double *values, size_t count, size_t k) {
  uint64_t random = count;
  for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
    random = random * UINT64_C(6364136223846793005) + 1;
    double pivot = values[low + (ptrdiff_t)((random >> 24) % (uint64_t)(high - low + 1))];
    ptrdiff_t i = low, j = high;
    while (i <= j) {
      while (values[i] < pivot)
        i++;
      while (values[j] > pivot)
        j--;
      if (i <= j) {
        double swapped = values[i];
        values[i++] = values[j];
        values[j--] = swapped;
      }
    }
    if ((ptrdiff_t)k > j && (ptrdiff_t)k < i)
      return;
    if ((ptrdiff_t)k <= j)
      high = j;
    else
      low = i;
  }
}

// Values before `*settled` are no larger than the rest, so rising percentiles get cheaper.
static double percentile(etf_samples *samples, double percent, size_t *settled) {
  double position = percent / 100 * (double)(samples->count - 1), *values = samples->items;
  size_t below = (size_t)position;
  for (size_t k = below; k <= below + 1 && k < samples->count; k++)
    if (k >= *settled) {
      select_kth(values + *settled, samples->count - *settled, k - *settled);
      *settled = k + 1;
    }
  double fraction = position - (double)below;
  return fraction > 0 ? values[below] + (values[below + 1] - values[below]) * fraction
                      : values[below];
}

etf_distribution etf_distribution_of(etf_samples *samples) {
  if (!samples->count)
    return (etf_distribution){NAN, NAN, NAN, NAN, NAN, NAN, NAN};
  etf_distribution result = {.min = INFINITY, .max = -INFINITY};
  for (size_t i = 0; i < samples->count; i++) {
    double value = samples->items[i];
    result.mean += value;
    result.min = value < result.min ? value : result.min;
    result.max = value > result.max ? value : result.max;
  }
  result.mean /= (double)samples->count;
  size_t settled = 0;
  result.p10 = percentile(samples, 10, &settled);
  result.p50 = percentile(samples, 50, &settled);
  result.p90 = percentile(samples, 90, &settled);
  result.p99 = percentile(samples, 99, &settled);
  return result;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The two-sided p-value of the Mann-Whitney test on sorted samples, by the normal approximation.
static double rank_test(const etf_samples *a, const etf_samples *b) {
  double wins = 0, ties = 0, n = (double)a->count, m = (double)b->count;
  for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
    double value =
        j == b->count || (i < a->count && a->items[i] < b->items[j]) ? a->items[i] : b->items[j];
    size_t first_a = i, first_b = j;
    while (i < a->count && a->items[i] <= value)
      i++;
    while (j < b->count && b->items[j] <= value)
      j++;
    double tied = (double)(i - first_a + j - first_b);
    wins += (double)(i - first_a) * (double)(first_b + j) / 2;
    ties += tied * tied * tied - tied;
  }
  double variance = n * m / 12 * (n + m + 1 - ties / ((n + m) * (n + m - 1)));
  return variance > 0 ? erfc(fmax(fabs(wins - n * m / 2) - 0.5, 0) / sqrt(2 * variance)) : 1;
}

bool etf_samples_differ(etf_samples *a, etf_samples *b, double level) {
  if (a->count < ETF_MIN_COMPARED_RUNS || b->count < ETF_MIN_COMPARED_RUNS)
    return false;
  qsort(a->items, a->count, sizeof *a->items, compare_doubles);
  qsort(b->items, b->count, sizeof *b->items, compare_doubles);
  // A few runs cannot pass a rank test, however far apart they lie; a wide gap decides then.
  double a_last = a->items[a->count - 1], b_last = b->items[b->count - 1];
  double gap = fmax(b->items[0] - a_last, a->items[0] - b_last);
  return gap > 2 * (a_last - a->items[0] + b_last - b->items[0]) || rank_test(a, b) < level;
}
