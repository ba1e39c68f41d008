// It times empty spans in the open block, on the very path that the run's spans will take, and then
// takes them out of the log again.
#include "host/counter.h"

#include "format/tags.h"
#include "record/tagged.h"
#include "record/view.h"

enum {
  NESTS = 32, // Some counters advance in steps that are longer than a span, so it takes a mean.
  SPANS = 2 * NESTS,
  TRIES = 3,
  MOST_RUNS_APART = 256
};

_Static_assert(sizeof(etf_span_cost_tag) == sizeof((etf_detail_host *)0)->span_cost, "it fits");

static void nest_plainly(void *context, const char *name) {
  etf_recorder *recorder = context;
  const etf_span outer = etf_span_begin_always(recorder, name, 0, 0);
  etf_span_end(recorder, etf_span_begin_always(recorder, name, 0, 0));
  etf_span_end(recorder, outer);
}

static uint32_t milliticks_a_span(const etf_block_record *block, uint64_t counts, uint32_t spans) {
  const uint64_t ticks = etf_block_ticks(block, block->base + 1000 * counts / spans) -
                         etf_block_ticks(block, block->base);
  return (uint32_t)ETF_MIN(ticks, UINT32_MAX);
}

// An inner span ends first, so those stand at the even places.
static etf_span_cost_tag cost_of(const etf_block_record *block,
                                 const etf_detail_short_span *spans) {
  uint64_t inside_counts = 0;
  for (size_t i = 0; i < SPANS; i += 2)
    inside_counts += spans[i].end - spans[i].start;
  return (etf_span_cost_tag){
      milliticks_a_span(block, spans[SPANS - 2].start - spans[0].start, SPANS - 2),
      milliticks_a_span(block, inside_counts, NESTS)};
}

// Zero if the spans could not be timed.
static etf_span_cost_tag time_empty_spans(etf_recorder *recorder, const char *name) {
  const etf_detail_host *host = &recorder->host;
  void (*nest)(void *, const char *) = host->nest_spans ? host->nest_spans : nest_plainly;
  void *context = host->nest_spans ? host->nest_context : recorder;
  const etf_block_record before = *recorder->block;
  const uint32_t cursor = recorder->log->cursor;
  const uint64_t base = recorder->base;
  recorder->log->scratch_at = cursor;
  ETF_PUBLISH();
  nest(context, name); // It may take a long record, after which the others are short.
  const etf_detail_short_span *spans = (const etf_detail_short_span *)recorder->cursor;
  for (size_t i = 0; i < NESTS; i++)
    nest(context, name);
  const bool are_short = recorder->cursor == (const uint8_t *)(spans + SPANS);
  const etf_span_cost_tag cost = are_short ? cost_of(&before, spans) : (etf_span_cost_tag){0};
  recorder->log->cursor = cursor;
  ETF_PUBLISH();
  recorder->log->scratch_at = 0;
  *recorder->block = before;
  recorder->base = base;
  etf_log_refresh(recorder);
  return cost;
}

// An interrupt only ever adds time, so the fastest try counts.
static void measure(etf_recorder *recorder, const char *name, etf_span_cost_tag *best) {
  // With the name known and this much room, the log neither moves nor evicts a run meanwhile.
  etf_detail_name(recorder, name);
  if (recorder->room_end - recorder->cursor < (ptrdiff_t)sizeof(etf_span_record[SPANS + 2]))
    return;
  *best = (etf_span_cost_tag){0};
  for (int i = 0; i < TRIES; i++) {
    const etf_span_cost_tag cost = time_empty_spans(recorder, name);
    if (cost.whole_milliticks &&
        (!best->whole_milliticks || cost.whole_milliticks < best->whole_milliticks))
      *best = cost;
  }
}

static uint32_t mode_of(const etf_recorder *recorder) {
  return (uint32_t)recorder->counter | (uint32_t)recorder->now.ordered << 1 |
         (uint32_t)(recorder->now.leaves_out != NULL) << 2;
}

void etf_span_cost_note(etf_recorder *recorder, const char *name) {
  etf_detail_host *host = &recorder->host;
  if (!(recorder->counter || host->may_probe_clock) || recorder->run_state != ETF_DETAIL_RECORDING)
    return;
  etf_span_cost_tag *cost = (etf_span_cost_tag *)host->span_cost;
  if (host->measured_mode != mode_of(recorder)) {
    host->measured_mode = mode_of(recorder);
    host->runs_in_mode = 0;
    *cost = (etf_span_cost_tag){0};
  }
  // It is measured often at first, and now and then after that, since a machine changes speed.
  const uint32_t runs = host->runs_in_mode++;
  if (!(runs & (runs - 1)) || runs % MOST_RUNS_APART == 0)
    measure(recorder, name, cost);
  if (cost->whole_milliticks)
    etf_log_add_tagged(recorder, ETF_TAG_SPAN_COST, cost, sizeof *cost);
}
