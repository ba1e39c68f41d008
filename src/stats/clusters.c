// Looks for gaps in a histogram of the latencies' logarithms. What lies beyond a gap is a cluster
// if it is large and tight, as other work is; stalls are few or scattered.
#include "stats/clusters.h"

#include <math.h>

enum { BINS_PER_DOUBLING = 4, BIN_COUNT = 48 * BINS_PER_DOUBLING, GAP_BINS = BINS_PER_DOUBLING };
static const double LOWEST_US = 1.0 / 1024, MAX_SPREAD = 2.5, STALL_FACTOR = 3, MIN_STALL_US = 100;

static size_t bin_of(double us) {
  return us > LOWEST_US ? (size_t)fmin((double)BINS_PER_DOUBLING * log2(us / LOWEST_US),
                                       (double)(BIN_COUNT - 1))
                        : 0;
}

// Moves those below `limit_us` to the front, and returns how many they are.
static size_t partition(double *items, size_t count, double limit_us) {
  size_t below = 0;
  for (size_t i = 0; i < count; i++)
    if (items[i] < limit_us) {
      const double moved = items[i];
      items[i] = items[below];
      items[below++] = moved;
    }
  return below;
}

// Whether the bins hold enough runs, with the middle four fifths close together.
static bool is_cluster(const size_t *bins, size_t first, size_t end, size_t all_runs,
                       size_t min_percent) {
  size_t runs = 0, seen = 0, middle_bins = 0;
  for (size_t i = first; i < end; i++)
    runs += bins[i];
  for (size_t i = first; i < end; seen += bins[i++])
    middle_bins += 10 * (seen + bins[i]) > runs && 10 * seen < 9 * runs;
  const bool is_tight = (double)middle_bins <= 1 + (double)BINS_PER_DOUBLING * log2(MAX_SPREAD);
  return runs >= ETF_MIN_CLUSTER_RUNS && 100 * runs >= min_percent * all_runs &&
         (is_tight || 2 * runs > all_runs);
}

static void find_limits(const etf_samples *samples, size_t min_percent, etf_clusters *clusters) {
  size_t bins[BIN_COUNT] = {0};
  for (size_t i = 0; i < samples->count; i++)
    bins[bin_of(samples->items[i])]++;
  const size_t stray_runs = samples->count / 500;
  size_t found = 0;
  for (size_t first = 0, end; first < BIN_COUNT && found < ETF_MAX_CLUSTERS; first = end) {
    end = first + 1;
    if (bins[first] <= stray_runs)
      continue;
    for (size_t i = end; i < BIN_COUNT && i < end + GAP_BINS; i++)
      end = bins[i] > stray_runs ? i + 1 : end;
    if (!is_cluster(bins, first, end, samples->count, min_percent))
      continue;
    if (found++)
      clusters->items[clusters->count++ - 1].below_us =
          LOWEST_US * exp2((double)(first - 1) / (double)BINS_PER_DOUBLING);
  }
}

etf_clusters etf_find_clusters(etf_samples *samples, bool is_same_work) {
  etf_clusters clusters = {.count = 1};
  if (samples->count >= 2 * (size_t)ETF_MIN_CLUSTER_RUNS)
    find_limits(samples, is_same_work ? 20 : 1, &clusters);
  clusters.items[clusters.count - 1].below_us = INFINITY;
  for (size_t i = 0, first = 0; i < clusters.count && samples->count; i++) {
    etf_cluster *cluster = &clusters.items[i];
    cluster->first = first;
    cluster->runs = partition(samples->items + first, samples->count - first, cluster->below_us);
    etf_samples own = etf_cluster_samples(samples, cluster);
    cluster->p50_us = etf_distribution_of(&own).p50;
    first += own.count;
  }
  return clusters;
}

bool etf_is_stalled(const etf_clusters *clusters, double latency_us) {
  const etf_cluster *own = clusters->items;
  while (own + 1 < clusters->items + clusters->count && latency_us >= own->below_us)
    own++;
  return own->runs >= ETF_MIN_CLUSTER_RUNS && latency_us > STALL_FACTOR * own->p50_us &&
         latency_us > own->p50_us + MIN_STALL_US;
}
