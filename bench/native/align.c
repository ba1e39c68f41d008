// bench_align NODES: the milliseconds that a graph of so many nodes takes to align, and how many of
// its events are placed. A third of its blocks lose a pad, and each gains a Clamp.
#include "os/system.h"
#include "runs/places.h"

#include <stdio.h>
#include <stdlib.h>

enum { ADD = 1, SIGMOID = 4, CONVOLUTION = 7, PAD = 10, BLOCK_NODES = 4 };

int main(int count, char **words) {
  const size_t blocks = count == 2 ? strtoul(words[1], NULL, 10) / BLOCK_NODES : 0;
  etf_xnn_graph graph = {0};
  ETF_ARRAY(etf_text) names = {0};
  bool ok = blocks > 0;
  for (size_t block = 0; ok && block < blocks; block++) {
    static const uint32_t tags[] = {PAD, CONVOLUTION, SIGMOID, ADD};
    static const char *const events[] = {"Constant Pad (ND)", "Convolution (NHWC)", "Sigmoid (NC)",
                                         "Add (ND)", "Clamp (NC)"};
    for (size_t i = 0; ok && i < BLOCK_NODES; i++)
      ok = ETF_APPEND(graph.nodes, (etf_xnn_node){etf_xnn_type_of(tags[i]), .has_range = true});
    for (size_t i = block % 3 == 0; ok && i <= BLOCK_NODES; i++)
      ok = ETF_APPEND(names, etf_text_of(events[i]));
  }
  etf_xnn_match *matches = calloc(names.count + 1, sizeof *matches);
  const uint64_t start_ns = etf_monotonic_ns();
  ok = ok && matches && etf_xnn_align(&graph, names.items, names.count, matches);
  const double time_ms = (double)(etf_monotonic_ns() - start_ns) / 1e6;
  size_t placed = 0;
  for (size_t i = 0; ok && i < names.count; i++)
    placed += matches[i].first != ETF_NONE && matches[i].first == matches[i].last;
  printf("%f %zu %zu\n", time_ms, placed, names.count);
  free(matches);
  free(names.items);
  etf_xnn_graph_free(&graph);
  return !ok;
}
