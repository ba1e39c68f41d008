// Latencies that plainly fall apart, as prefill and decode do in a dump that has no shapes.
#ifndef ETF_STATS_CLUSTERS_H
#define ETF_STATS_CLUSTERS_H

#include "stats/statistics.h"

enum { ETF_MAX_CLUSTERS = 4, ETF_MIN_CLUSTER_RUNS = 5 };

typedef struct etf_cluster {
  size_t first; // Among the samples.
  uint64_t runs;
  double p50_us;
  double below_us; // The next cluster starts here.
} etf_cluster;

typedef struct etf_clusters {
  size_t count; // 1 if the samples do not fall apart.
  etf_cluster items[ETF_MAX_CLUSTERS];
} etf_clusters;

// Puts each cluster's samples together, the fastest first, in linear time. Where all runs are known
// to do the same work, a small cluster is the scheduler's: its time slices are all alike.
etf_clusters etf_find_clusters(etf_samples *samples, bool is_same_work);

static inline etf_samples etf_cluster_samples(const etf_samples *all, const etf_cluster *cluster) {
  return (etf_samples){.items = all->items + cluster->first, .count = (size_t)cluster->runs};
}

// Whether a run took far longer than is usual in its cluster.
bool etf_is_stalled(const etf_clusters *clusters, double latency_us);

#endif
