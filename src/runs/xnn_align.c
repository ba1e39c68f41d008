// XNNPACK keeps its nodes' order, but fuses, splits and renames them, differently on each CPU. This
// finds every cheapest way to explain the events by the nodes; an event's match covers them all.
//
// A cell (e, n) has explained e events by n nodes. Only cells near the cheapest of their row are
// kept, so the work grows with the number of events alone.
#include "runs/places.h"

#include "format/bytes.h"

#include <stdio.h>
#include <stdlib.h>

enum { SURPRISE = 1, BEAM = 16, MAX_ROW_CELLS = 256, NEVER = 1 << 30, MAX_EVENTS = 1 << 20 };

typedef struct cell {
  uint32_t cost : 31, is_on_a_best_way : 1;
} cell;

typedef struct row {
  size_t first_cell;
  uint32_t first_node, count;
} row;

typedef struct event {
  char key[40]; // Its name as in etf_xnn_type's list.
  bool is_heavy, is_clamp, is_copy, is_packing, is_lookup;
} event;

typedef struct aligner {
  const etf_xnn_node *nodes;
  uint32_t node_count;
  ETF_ARRAY(cell) cells;
  row *rows;
} aligner;

static event classify(etf_text name) {
  const char *bracket = name.size_bytes ? memchr(name.data, '(', name.size_bytes) : NULL;
  event one = {.is_lookup = etf_text_starts_with(name, "Invalid Unary Op") ||
                            etf_text_starts_with(name, "Unary Elementwise")};
  const size_t size_bytes = bracket && bracket > name.data ? (size_t)(bracket - name.data) - 1 : 0;
  snprintf(one.key, sizeof one.key, "|%.*s|", (int)ETF_MIN(size_bytes, sizeof one.key - 3),
           name.data);
  one.is_heavy = etf_xnn_is_heavy_event(name);
  one.is_clamp = strcmp(one.key, "|Clamp|") == 0;
  one.is_copy = strcmp(one.key, "|Copy|") == 0;
  one.is_packing = strcmp(one.key, "|Pack LH|") == 0;
  return one;
}

static bool has_trait(const etf_xnn_node *node, unsigned trait) {
  return node && node->type && (node->type->traits & trait);
}

static uint32_t cost_of_no_event(const etf_xnn_node *node) {
  if (!node->type || has_trait(node, ETF_XNN_MAY_VANISH))
    return 0;
  return has_trait(node, ETF_XNN_HEAVY) ? NEVER : SURPRISE;
}

// A way to explain one event from the cell of `next` nodes.
typedef struct step {
  uint32_t next, cost, node;
} step;

enum { MAX_STEPS = 4 };

static size_t list_steps(const aligner *a, const event *one, uint32_t next, step *steps) {
  const etf_xnn_node *node = next < a->node_count ? &a->nodes[next] : NULL;
  const etf_xnn_node *last = next ? &a->nodes[next - 1] : NULL;
  size_t count = 0;
  if (node && node->type &&
      (strstr(node->type->operators, one->key) ||
       (one->is_lookup && has_trait(node, ETF_XNN_ELEMENTWISE))))
    steps[count++] = (step){next + 1, 0, next};
  if ((one->is_clamp && has_trait(last, ETF_XNN_ELEMENTWISE) && last->has_range) ||
      (one->is_copy && has_trait(last, ETF_XNN_COPIES_INPUTS)))
    steps[count++] = (step){next, 0, next - 1};
  if (one->is_packing && has_trait(node, ETF_XNN_HEAVY))
    steps[count++] = (step){next, 0, next};
  // A node of a later schema may have become anything.
  if (node && !node->type)
    steps[count++] = (step){next, 0, ETF_NONE};
  else if (!one->is_heavy)
    steps[count++] = (step){next, SURPRISE, ETF_NONE};
  return count;
}

static cell *cell_at(const aligner *a, size_t index, uint32_t next) {
  const row *in = &a->rows[index];
  return next - in->first_node < in->count ? &a->cells.items[in->first_cell + next - in->first_node]
                                           : NULL;
}

// Takes the costs from `first_node` on, and adds the cells that lie behind nodes with no event. A
// row that would be too wide stays empty, since to cut it could leave a wrong way as the best.
static bool add_row(aligner *a, size_t index, uint32_t first_node, uint32_t *costs) {
  uint32_t best = NEVER, begin = 0, end = 0;
  for (uint32_t i = 0; i <= MAX_ROW_CELLS; i++)
    best = ETF_MIN(best, costs[i]);
  for (uint32_t i = 0; best < NEVER && i <= MAX_ROW_CELLS && first_node + i <= a->node_count; i++) {
    if (i && costs[i - 1] < NEVER)
      costs[i] = ETF_MIN(costs[i], costs[i - 1] + cost_of_no_event(&a->nodes[first_node + i - 1]));
    if (costs[i] > best + BEAM) {
      costs[i] = NEVER;
      continue;
    }
    begin = end ? begin : i;
    end = i + 1;
  }
  a->rows[index] = (row){a->cells.count, first_node + begin, end > MAX_ROW_CELLS ? 0 : end - begin};
  for (uint32_t i = 0; i < a->rows[index].count; i++)
    if (!ETF_APPEND(a->cells, (cell){costs[begin + i] & INT32_MAX, false}))
      return false;
  return true;
}

static bool fill_row(aligner *a, size_t index, const event *one) {
  uint32_t costs[MAX_ROW_CELLS + 1];
  for (size_t i = 0; i < ETF_COUNT_OF(costs); i++)
    costs[i] = NEVER;
  if (!one) {
    costs[0] = 0;
    return add_row(a, index, 0, costs);
  }
  const row above = a->rows[index - 1];
  for (uint32_t i = 0; i < above.count; i++) {
    step steps[MAX_STEPS];
    const uint32_t cost = a->cells.items[above.first_cell + i].cost;
    for (size_t k = cost < NEVER ? list_steps(a, one, above.first_node + i, steps) : 0; k--;) {
      uint32_t *to = &costs[steps[k].next - above.first_node];
      *to = ETF_MIN(*to, cost + steps[k].cost);
    }
  }
  return add_row(a, index, above.first_node, costs);
}

static bool leads_to(const cell *from, uint32_t cost, const cell *to) {
  return to && to->is_on_a_best_way && from->cost + cost == to->cost;
}

// Marks the row's cells that lie on a best way, and gives the match of the event behind it.
static etf_xnn_match mark_row(aligner *a, size_t index, const event *one) {
  etf_xnn_match match = {ETF_NONE, 0};
  const row *in = &a->rows[index];
  for (uint32_t next = in->first_node + in->count; next-- > in->first_node;) {
    cell *from = cell_at(a, index, next);
    step steps[MAX_STEPS];
    for (size_t k = one ? list_steps(a, one, next, steps) : 0; k--;)
      if (leads_to(from, steps[k].cost, cell_at(a, index + 1, steps[k].next))) {
        from->is_on_a_best_way = true;
        match = (etf_xnn_match){ETF_MIN(match.first, steps[k].node),
                                ETF_MAX(match.last, steps[k].node)};
      }
    if (next < a->node_count &&
        leads_to(from, cost_of_no_event(&a->nodes[next]), cell_at(a, index, next + 1)))
      from->is_on_a_best_way = true;
  }
  return match.first == ETF_NONE || match.last == ETF_NONE ? (etf_xnn_match){ETF_NONE, ETF_NONE}
                                                           : match;
}

bool etf_xnn_align(const etf_xnn_graph *graph, const etf_text *names, size_t count,
                   etf_xnn_match *matches) {
  for (size_t i = 0; i < count; i++)
    matches[i] = (etf_xnn_match){ETF_NONE, ETF_NONE};
  if (!graph->nodes.count || count > MAX_EVENTS)
    return true;
  aligner a = {graph->nodes.items, (uint32_t)graph->nodes.count,
               .rows = calloc(count + 1, sizeof(row))};
  bool ok = a.rows && fill_row(&a, 0, NULL);
  for (size_t i = 0; ok && i < count; i++) {
    const event one = classify(names[i]);
    ok = fill_row(&a, i + 1, &one);
  }
  cell *end = ok ? cell_at(&a, count, a.node_count) : NULL;
  if (end && end->cost < NEVER) {
    end->is_on_a_best_way = true;
    mark_row(&a, count, NULL);
    for (size_t i = count; i--;) {
      const event one = classify(names[i]);
      matches[i] = mark_row(&a, i, &one);
    }
  }
  free(a.rows);
  free(a.cells.items);
  return ok;
}
