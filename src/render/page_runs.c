// Which runs the page plots, and the spans of those that get a flame chart.
#include "render/views.h"

#include "format/bytes.h"
#include "render/json.h"

#include <stdlib.h>

// What a browser takes in well under two seconds.
enum { MAX_PLOTTED_RUNS = 20000, MAX_FLAME_SPANS = 250000, RUN_COST_SPANS = 8 };

typedef struct candidate {
  double latency_us;
  size_t index;
} candidate;

typedef enum presence { LEFT_OUT, PLOTTED, WITH_FLAME } presence;

static int compare_slowest_first(const void *left, const void *right) {
  const candidate *a = left, *b = right;
  if (a->latency_us != b->latency_us)
    return a->latency_us > b->latency_us ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

static void add_flame(const etf_report *report, size_t index, uint8_t *presences, int64_t *budget) {
  int64_t cost = report->runs.items[index].spans + RUN_COST_SPANS;
  // The slowest run with detail is always there, if need be without its shortest spans.
  bool is_first = *budget == MAX_FLAME_SPANS;
  if (presences[index] == WITH_FLAME || !report->runs.items[index].has_detail ||
      (cost > *budget && !is_first))
    return;
  presences[index] = WITH_FLAME;
  *budget -= cost;
}

// The slowest runs come first. The first run and a median one are there to compare them with.
static uint8_t *choose_runs(const etf_report *report) {
  size_t count = report->runs.count;
  uint8_t *presences = calloc(count + 1, 1);
  candidate *ranked = calloc(count + 1, sizeof *ranked);
  if (!presences || !ranked) {
    free(presences);
    free(ranked);
    return NULL;
  }
  size_t stride = count <= MAX_PLOTTED_RUNS ? 1 : 2 * count / MAX_PLOTTED_RUNS + 1;
  for (size_t i = 0; i < count; i++) {
    ranked[i] = (candidate){report->runs.items[i].latency_us, i};
    presences[i] = i % stride ? LEFT_OUT : PLOTTED;
  }
  qsort(ranked, count, sizeof *ranked, compare_slowest_first);
  int64_t budget = MAX_FLAME_SPANS;
  for (size_t i = 0; i < count && (stride == 1 || i < MAX_PLOTTED_RUNS / 2); i++) {
    bool had_none = budget == MAX_FLAME_SPANS;
    presences[ranked[i].index] = ETF_MAX(presences[ranked[i].index], PLOTTED);
    add_flame(report, ranked[i].index, presences, &budget);
    if (had_none && budget != MAX_FLAME_SPANS) {
      size_t median = count / 2;
      while (median > i && !report->runs.items[ranked[median].index].has_detail)
        median--;
      add_flame(report, ranked[median].index, presences, &budget);
      add_flame(report, 0, presences, &budget);
    }
  }
  free(ranked);
  return presences;
}

// The shortest span that is drawn, so that no more than the limit are.
static uint64_t shortest_drawn_ticks(const etf_span_tree *tree) {
  for (uint64_t shortest = 0;; shortest = 2 * shortest + 1) {
    size_t count = 0;
    for (size_t i = 0; i < tree->nodes.count; i++)
      count += etf_node_ticks(&tree->nodes.items[i]) >= shortest;
    if (count <= MAX_FLAME_SPANS || shortest > UINT64_MAX / 4)
      return shortest;
  }
}

// Seven numbers a span: start and length in ns, depth, name, module, role and instruction.
static bool print_flame(etf_printer *out, const etf_runs *runs, etf_dictionary *names) {
  const etf_span_tree *tree = &runs->tree;
  bool ok = true;
  uint32_t *depths = calloc(tree->nodes.count + 1, sizeof *depths);
  if (!depths)
    return false;
  uint64_t origin = UINT64_MAX, shortest = shortest_drawn_ticks(tree);
  for (size_t i = 0; i < tree->nodes.count; i++)
    origin = tree->nodes.items[i].foreign ? origin : ETF_MIN(origin, tree->nodes.items[i].start);
  etf_json_flag(out, "thinned", shortest);
  etf_json_open(out, "spans", '[');
  for (size_t i = tree->nodes.count; i--;) {
    const etf_node *node = &tree->nodes.items[i];
    if (node->foreign || etf_node_ticks(node) < shortest)
      continue;
    depths[i] = node->parent == ETF_NONE ? 0 : depths[node->parent] + 1;
    const etf_text path = etf_node_layer(runs, node).module;
    const uint32_t name = etf_dictionary_add(names, etf_short_name(etf_node_title(runs, node)));
    const uint32_t module = etf_dictionary_add(names, path.data ? path : etf_text_of(""));
    ok = ok && name != ETF_NONE && module != ETF_NONE;
    const double numbers[] = {(double)(node->start - origin) * runs->us_per_tick * 1000,
                              (double)etf_node_ticks(node) * runs->us_per_tick * 1000,
                              depths[i],
                              name,
                              module,
                              node->role,
                              node->chain < 0 ? -1 : node->instruction};
    for (size_t k = 0; k < ETF_COUNT_OF(numbers); k++)
      etf_json_number(out, NULL, numbers[k]);
  }
  etf_json_close(out, ']');
  free(depths);
  return ok;
}

etf_status etf_print_page_runs(etf_printer *out, const etf_report *report, etf_error *error) {
  uint8_t *presences = choose_runs(report);
  if (!presences)
    return ETF_NO_MEMORY(error);
  etf_json_open(out, "runs", '[');
  etf_runs runs;
  etf_dictionary names = {0};
  size_t index = 0;
  for (etf_runs_begin(&runs, report->trace, &report->options.selection, error);
       etf_runs_next(&runs); index += runs.run >= 0) {
    if (runs.run < 0 || index >= report->runs.count || presences[index] == LEFT_OUT)
      continue;
    const etf_run_row *run = &report->runs.items[index];
    etf_json_open(out, NULL, '{');
    etf_json_count(out, "run", run->run);
    etf_json_count(out, "label", run->label_index);
    etf_json_flag(out, "detailed", run->has_detail);
    etf_json_number(out, "us", run->latency_us);
    if (!isnan(run->clock_mhz))
      etf_json_number(out, "mhz", run->clock_mhz);
    if (!isnan(run->temperature_c))
      etf_json_number(out, "celsius", run->temperature_c);
    if (presences[index] == WITH_FLAME && !print_flame(out, &runs, &names))
      etf_runs_out_of_memory(&runs);
    etf_json_close(out, '}');
  }
  etf_json_close(out, ']');
  etf_json_open(out, "names", '[');
  for (size_t i = 0; i < names.keys.count; i++)
    etf_json_text(out, NULL, names.keys.items[i].data ? names.keys.items[i] : etf_text_of(""));
  etf_json_close(out, ']');
  free(presences);
  etf_dictionary_free(&names);
  return etf_runs_end(&runs);
}
