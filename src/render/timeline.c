// A viewer needs the slices of one track to nest. So each thread has a track for its spans, one for
// its delegates and one for foreign clocks, and a span that would straddle another on its track
// moves to a further lane.
#include "render/views.h"

#include "model/describe.h"
#include "read/trace.h"
#include "render/json.h"
#include "runs/foreign.h"
#include "runs/module_spans.h"

#include <math.h>
#include <stdlib.h>

enum { SPANS, DELEGATES, FOREIGN, MODULES, TOTALS, TRACK_KINDS, LANES = 32 };

typedef struct slice {
  uint64_t start_ns, end_ns;
  uint32_t node;
  bool is_total;
} slice;

typedef struct lane {
  ETF_ARRAY(uint64_t) open_ends;
  bool is_named;
} lane;

typedef struct thread {
  lane lanes[TRACK_KINDS][LANES];
  uint64_t last_end_ns, foreign_end_ns;
  uint32_t process;
} thread;

typedef struct timeline {
  etf_printer *out;
  etf_runs runs;
  etf_describer describer;
  ETF_ARRAY(slice) slices;
  etf_module_spans modules;
  thread current; // Blocks come thread by thread, so one is enough.
  size_t thread_index;
  uint64_t origin_ticks;
} timeline;

static uint64_t to_ns(const timeline *t, uint64_t ticks) {
  ticks -= ETF_MIN(ticks, t->origin_ticks);
  return t->runs.tick_hz == 1e9
             ? ticks
             : (uint64_t)fmin((double)ticks * t->runs.us_per_tick * 1000 + 0.5, 1e18);
}

// The caller adds the times, if there are any, and then the arguments.
static void begin_event(timeline *t, const char *phase, size_t kind, size_t lane_index,
                        etf_text name) {
  const int64_t process = t->current.process;
  etf_json_open(t->out, NULL, '{');
  etf_json_word(t->out, "ph", phase);
  etf_json_count(t->out, "pid", process);
  etf_json_count(t->out, "tid",
                 (process * TRACK_KINDS + (int64_t)kind) * LANES + (int64_t)lane_index);
  etf_json_text(t->out, "name", name.data ? name : etf_text_of(""));
}

static void end_arguments_and_event(etf_printer *out) {
  etf_json_close(out, '}');
  etf_json_close(out, '}');
}

static void print_name(timeline *t, const char *what, size_t kind, size_t lane_index,
                       etf_text name) {
  begin_event(t, "M", kind, lane_index, etf_text_of(what));
  etf_json_open(t->out, "args", '{');
  etf_json_text(t->out, "name", name);
  end_arguments_and_event(t->out);
}

static void name_track(timeline *t, size_t kind, size_t lane_index) {
  static const char *const suffixes[] = {
      "", ": delegates", ": foreign clock (a unit that is not time is drawn as 1 ns)", ": modules",
      ": foreign totals"};
  etf_printer name = {0};
  if (t->runs.block.thread_name.data)
    etf_print_bytes(&name, t->runs.block.thread_name.data, t->runs.block.thread_name.size_bytes);
  else
    etf_printf(&name, t->runs.block.thread ? "thread %zu" : "runtime", t->runs.block.thread);
  etf_print(&name, suffixes[kind]);
  if (lane_index)
    etf_printf(&name, " (overlapping, %zu)", lane_index);
  print_name(t, "thread_name", kind, lane_index, etf_printed(&name));
  etf_print_release(&name, t->out);
}

static void print_argument(etf_printer *out, const char *key, etf_text text) {
  if (text.data)
    etf_json_text(out, key, text);
}

static void print_arguments(timeline *t, const etf_node *node) {
  etf_printer *out = t->out;
  etf_json_open(out, "args", '{');
  if (node->chain >= 0)
    etf_json_count(out, "instruction", node->instruction);
  else if (t->runs.run >= 0)
    etf_json_count(out, "run", t->runs.run);
  else
    etf_json_count(out, "block", (int64_t)t->runs.index);
  if (node->chain > 0)
    etf_json_count(out, "chain", node->chain);
  if (node->parent == ETF_NONE && node->chain < 0)
    print_argument(out, "label", t->runs.block.name);
  const etf_instruction *instruction =
      etf_role_in(node->role, ETF_OTHER_ROLES) ? NULL : etf_node_instruction(&t->runs, node);
  if (instruction && instruction->name.size_bytes) {
    print_argument(out, "operator",
                   etf_describe_operator(&t->describer, instruction->name, instruction->overload));
    print_argument(out, "shapes",
                   etf_describe_shapes(&t->describer, t->runs.model->program, instruction));
  }
  const etf_place place = etf_node_place(&t->runs, node);
  const etf_layer layer = etf_node_layer(&t->runs, node);
  print_argument(out, "shapes", place.shapes);
  print_argument(out, "module", layer.module);
  print_argument(out, "module_type", layer.type);
  print_argument(out, "source", layer.source);
  etf_event event;
  if (node->role == ETF_ROLE_DELEGATE_EVENT &&
      etf_block_event(&t->runs.block, node->event, &event)) {
    if (event.metadata.size_bytes) {
      etf_json_key(out, "metadata");
      etf_print_json_hex(out, event.metadata);
      if (etf_text_is_utf8(event.metadata) && event.metadata.data[0] >= ' ')
        print_argument(out, "metadata_text", event.metadata);
    }
    if (node->foreign) {
      etf_json_flag(out, "foreign_clock", true);
      etf_json_key(out, "start");
      etf_print_unsigned(out, event.start_ticks);
      etf_json_key(out, "end");
      etf_print_unsigned(out, event.end_ticks);
    }
  }
  end_arguments_and_event(out);
}

static bool fits(lane *candidate, const slice *next) {
  while (candidate->open_ends.count &&
         candidate->open_ends.items[candidate->open_ends.count - 1] <= next->start_ns)
    candidate->open_ends.count--;
  return !candidate->open_ends.count ||
         candidate->open_ends.items[candidate->open_ends.count - 1] >= next->end_ns;
}

static size_t track_of(const etf_node *node) {
  if (node->foreign)
    return FOREIGN;
  return node->role == ETF_ROLE_DELEGATE_EVENT ? DELEGATES : SPANS;
}

static void print_times(timeline *t, uint64_t start_ns, uint64_t end_ns) {
  etf_json_key(t->out, "ts");
  etf_print_thousandths(t->out, start_ns);
  etf_json_key(t->out, "dur");
  etf_print_thousandths(t->out, end_ns - start_ns);
}

static bool print_modules(timeline *t) {
  if (!etf_module_spans_find(&t->modules, &t->runs))
    return false;
  for (size_t i = 0; i < t->modules.count; i++) {
    const etf_module_span *span = &t->modules.items[i];
    if (!t->current.lanes[MODULES][0].is_named)
      name_track(t, MODULES, 0);
    t->current.lanes[MODULES][0].is_named = true;
    begin_event(t, "X", MODULES, 0, span->module);
    print_times(t, to_ns(t, span->start), to_ns(t, span->end));
    etf_json_open(t->out, "args", '{');
    etf_json_text(t->out, "module", span->module);
    print_argument(t->out, "module_type",
                   etf_etrecord_module_type(t->runs.model->etrecord, span->module));
    end_arguments_and_event(t->out);
  }
  return true;
}

static bool print_slice(timeline *t, const slice *next) {
  const etf_node *node = &t->runs.tree.nodes.items[next->node];
  size_t kind = next->is_total ? TOTALS : track_of(node), index = 0;
  lane *lanes = t->current.lanes[kind];
  while (!fits(&lanes[index], next) && index + 1 < LANES)
    index++;
  if (!lanes[index].is_named)
    name_track(t, kind, index);
  lanes[index].is_named = true;
  begin_event(t, "X", kind, index, etf_node_title(&t->runs, node));
  print_times(t, next->start_ns, next->end_ns);
  print_arguments(t, node);
  return ETF_APPEND(lanes[index].open_ends, next->end_ns);
}

static int compare_by_start(const void *left, const void *right) {
  const slice *a = left, *b = right;
  if (a->start_ns != b->start_ns)
    return a->start_ns < b->start_ns ? -1 : 1;
  if (a->end_ns != b->end_ns)
    return a->end_ns > b->end_ns ? -1 : 1;
  return a->node > b->node ? -1 : 1;
}

// In the order of their ends, spans are nearly in the order of their starts: only parents stand
// late. Insertion is then linear, and gives way to qsort where it would not be.
static void sort_slices(slice *slices, size_t count) {
  for (size_t i = 1, moves = 0; i < count; i++) {
    const slice moved = slices[i];
    size_t at = i;
    for (; at && compare_by_start(&moved, &slices[at - 1]) < 0; at--, moves++)
      slices[at] = slices[at - 1];
    slices[at] = moved;
    if (moves > 8 * count) {
      qsort(slices, count, sizeof *slices, compare_by_start);
      return;
    }
  }
}

// Another thread, or a time that jumps back as in a second recording, starts a new process.
static void choose_process(timeline *t, uint64_t start_ns) {
  thread *current = &t->current;
  if (current->process && t->thread_index == t->runs.block.thread &&
      start_ns >= current->last_end_ns)
    return;
  for (size_t kind = 0; kind < TRACK_KINDS; kind++)
    for (lane *each = current->lanes[kind]; each != current->lanes[kind] + LANES; each++) {
      each->open_ends.count = 0;
      each->is_named = false;
    }
  current->process++;
  current->last_end_ns = current->foreign_end_ns = 0;
  t->thread_index = t->runs.block.thread;
  print_name(t, "process_name", SPANS, 0, etf_text_of("etfast"));
}

// Foreign events have a length but no place on our clock, so they go end to end from their call.
// Totals contain other events and each other, so each starts at its call, on a track of their own.
static bool print_foreign_events(timeline *t, uint64_t block_start_ns) {
  const etf_node *nodes = t->runs.tree.nodes.items;
  for (uint32_t i = 0; i < t->runs.tree.nodes.count; i++) {
    if (!nodes[i].foreign)
      continue;
    const etf_foreign_event event = etf_foreign_event_of(&t->runs, &nodes[i]);
    const double ns_per_unit = isnan(event.us_per_unit) ? 1 : 1000 * event.us_per_unit;
    uint64_t start_ns =
        nodes[i].parent == ETF_NONE ? block_start_ns : to_ns(t, nodes[nodes[i].parent].start);
    if (!event.is_total)
      start_ns = ETF_MAX(start_ns, t->current.foreign_end_ns);
    const uint64_t end_ns =
        start_ns + (uint64_t)fmin((double)etf_node_ticks(&nodes[i]) * ns_per_unit + 0.5, 1e12);
    if (!event.is_total)
      t->current.foreign_end_ns = end_ns;
    if (!print_slice(t, &(slice){start_ns, end_ns, i, event.is_total}))
      return false;
  }
  return true;
}

static bool print_block(timeline *t) {
  const etf_span_tree *tree = &t->runs.tree;
  t->slices.count = 0;
  for (uint32_t i = 0; i < tree->nodes.count; i++) {
    const etf_node *node = &tree->nodes.items[i];
    if (!node->foreign &&
        !ETF_APPEND(t->slices, (slice){to_ns(t, node->start), to_ns(t, node->end), i}))
      return false;
  }
  if (!t->slices.count && tree->nodes.count) {
    choose_process(t, t->current.last_end_ns);
    return print_foreign_events(t, t->current.last_end_ns);
  }
  if (!t->slices.count)
    return true;
  sort_slices(t->slices.items, t->slices.count);
  choose_process(t, t->slices.items[0].start_ns);
  for (size_t i = 0; i < t->slices.count; i++) {
    t->current.last_end_ns = ETF_MAX(t->current.last_end_ns, t->slices.items[i].end_ns);
    if (!print_slice(t, &t->slices.items[i]))
      return false;
  }
  return print_modules(t) && print_foreign_events(t, t->slices.items[0].start_ns) &&
         !t->describer.failed;
}

etf_status etf_print_timeline(etf_printer *out, const etf_trace *trace,
                              const etf_selection *selection, etf_error *error) {
  timeline t = {.out = out, .origin_ticks = UINT64_MAX};
  // Viewers hold times as doubles, which keep nanoseconds only near zero.
  for (size_t i = 0; i < trace->dumps.count; i++)
    t.origin_ticks = ETF_MIN(t.origin_ticks, trace->dumps.items[i].first_tick);
  if (t.origin_ticks == UINT64_MAX)
    t.origin_ticks = 0;
  out->json.is_compact = true;
  etf_json_open(out, NULL, '{');
  etf_json_word(out, "displayTimeUnit", "ns");
  etf_json_open(out, "traceEvents", '[');
  for (etf_runs_begin(&t.runs, trace, selection, error); !out->error && etf_runs_next(&t.runs);)
    if (!print_block(&t))
      etf_runs_out_of_memory(&t.runs);
  etf_json_close(out, ']');
  etf_json_close(out, '}');
  for (size_t kind = 0; kind < TRACK_KINDS; kind++)
    for (size_t i = 0; i < LANES; i++)
      free(t.current.lanes[kind][i].open_ends.items);
  free(t.slices.items);
  free(t.modules.items);
  etf_describer_free(&t.describer);
  return etf_runs_end(&t.runs);
}
