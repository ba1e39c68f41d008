// Goes through the spans that hold no others, which stand in the order of time.
#include "runs/module_spans.h"

#include "format/bytes.h"

enum { MAX_DEPTH = 64 };

static bool is_leaf(const etf_span_tree *tree, size_t index) {
  const etf_node *node = &tree->nodes.items[index];
  return !node->foreign && node->chain >= 0 &&
         (!index || node[-1].foreign || node[-1].parent != index);
}

bool etf_module_spans_find(etf_module_spans *spans, const etf_runs *runs) {
  size_t open[MAX_DEPTH], open_count = 0;
  uint64_t last_end = 0;
  spans->count = 0;
  for (size_t i = 0; i < runs->places.of_node.count; i++) {
    const etf_node *node = &runs->tree.nodes.items[i];
    if (!is_leaf(&runs->tree, i))
      continue;
    const etf_text module = etf_node_layer(runs, node).module;
    const uint64_t start = ETF_MAX(node->start, last_end);
    last_end = ETF_MAX(node->end, start);
    size_t depth = 0;
    for (size_t at = 0; at < module.size_bytes && depth < MAX_DEPTH; depth++) {
      const etf_text path = {module.data, at + strcspn(module.data + at, ".")};
      if (depth >= open_count || !etf_text_same(spans->items[open[depth]].module, path)) {
        open[depth] = spans->count;
        open_count = depth + 1;
        if (!ETF_APPEND(*spans, (etf_module_span){path, start, start}))
          return false;
      }
      spans->items[open[depth]].end = last_end;
      at = path.size_bytes + 1;
    }
    open_count = depth;
  }
  return true;
}
