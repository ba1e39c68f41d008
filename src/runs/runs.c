// A run is a block with a Method::execute span. In a trace that has none, from another runtime or
// from Method::step, it is any block with spans of its own.
#include "runs/runs.h"

#include "format/bytes.h"
#include "read/trace.h"
#include "runs/model_match.h"

// Backwards, since Method::execute ends last; an ExecuTorch trace is known after a few events.
static void survey(etf_runs *runs) {
  etf_block block;
  for (size_t i = 0; etf_trace_block(runs->trace, i, &block); i++)
    for (size_t k = block.event_count; k--;) {
      etf_event event;
      etf_block_event(&block, k, &event);
      etf_role role = event.kind == ETF_EVENT_SPAN ? etf_role_of(event.name) : ETF_ROLE_PLAIN;
      runs->uses_execute |= role == ETF_ROLE_EXECUTE;
      runs->uses_calls |= etf_role_in(role, ETF_INSTRUCTION_ROLES);
      if (runs->uses_execute && runs->uses_calls)
        return;
    }
  // A process that died in its first run has none that finished.
  const etf_trace_info *info = etf_trace_describe(runs->trace);
  for (size_t i = 0; i < info->unfinished_count; i++)
    runs->uses_execute |= etf_role_of(info->unfinished[i].name) == ETF_ROLE_EXECUTE;
}

void etf_runs_begin(etf_runs *runs, const etf_trace *trace, const etf_selection *selection,
                    etf_error *error) {
  *runs = (etf_runs){.trace = trace, .selection = *selection, .error = error};
  survey(runs);
}

// Whether the block is a run; if so, sets its latency.
static bool measure(etf_runs *runs) {
  uint64_t first = UINT64_MAX, last = 0, executing = 0, covered_from = UINT64_MAX;
  const etf_node *nodes = runs->tree.nodes.items;
  for (size_t i = runs->tree.nodes.count; i--;) {
    const etf_node *node = &nodes[i];
    if (node->role == ETF_ROLE_EXECUTE && node->end <= covered_from) {
      executing += etf_node_ticks(node);
      covered_from = node->start;
    }
    if (!runs->uses_execute && node->parent == ETF_NONE && node->role != ETF_ROLE_LOAD &&
        !node->foreign) {
      first = ETF_MIN(first, node->start);
      last = ETF_MAX(last, node->end);
    }
  }
  runs->latency_ticks = first <= last ? last - first : executing;
  return first <= last || etf_role_in(ETF_ROLE_EXECUTE, runs->tree.role_mask);
}

static bool is_selected(etf_runs *runs) {
  const etf_selection *selection = &runs->selection;
  if (runs->is_load)
    return true;
  if (selection->block && !etf_text_is(runs->block.name, selection->block))
    return false;
  bool listed = !selection->runs.count;
  for (size_t i = 0; i < selection->runs.count && runs->run >= 0; i++)
    listed |= (uint64_t)runs->run >= selection->runs.items[i].first &&
              (uint64_t)runs->run <= selection->runs.items[i].last;
  return listed && (runs->run < 0 || ++runs->skipped > selection->skip);
}

bool etf_runs_out_of_memory(etf_runs *runs) {
  runs->status = ETF_NO_MEMORY(runs->error);
  return false;
}

bool etf_runs_next(etf_runs *runs) {
  while (runs->status == ETF_OK && etf_trace_block(runs->trace, runs->next_block, &runs->block)) {
    runs->index = runs->next_block++;
    etf_inputs_pace(&runs->trace->inputs, &runs->unreleased_events, runs->block.event_count);
    runs->status = etf_span_tree_build(&runs->tree, &runs->block, runs->error);
    if (runs->status != ETF_OK)
      return false;
    uint32_t roles = runs->tree.role_mask;
    runs->run = measure(runs) ? (int64_t)runs->run_count++ : -1;
    runs->is_load = runs->run < 0 && etf_role_in(ETF_ROLE_LOAD, roles);
    // Some delegates log spans at any profiling level, which is no detail by itself.
    runs->has_detail = roles & (runs->uses_calls ? ETF_INSTRUCTION_ROLES : ETF_OTHER_ROLES);
    runs->tick_hz = runs->block.tick_hz ? (double)runs->block.tick_hz : 1e9;
    if (runs->selection.tick_hz > 0)
      runs->tick_hz = runs->selection.tick_hz;
    runs->us_per_tick = 1e6 / runs->tick_hz;
    if (!is_selected(runs))
      continue;
    if (runs->selection.program && (roles & ETF_INSTRUCTION_ROLES))
      runs->status = etf_match_method(runs->selection.program, &runs->tree, runs->block.name,
                                      runs->selection.method, &runs->method, runs->error);
    return runs->status == ETF_OK;
  }
  return false;
}

etf_status etf_runs_end(etf_runs *runs) {
  etf_span_tree_free(&runs->tree);
  const etf_selection *selection = &runs->selection;
  bool finished = runs->next_block == etf_trace_describe(runs->trace)->block_count;
  if (runs->status != ETF_OK || !finished || runs->skipped > selection->skip)
    return runs->status;
  if (runs->skipped)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT, "--skip %s leaves no run: there are %s",
                    ETF_GROUPED(selection->skip), ETF_GROUPED(runs->skipped));
  if (selection->block)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                    "no selected run is named '%s'; `etfast report --by run` lists the runs",
                    selection->block);
  if (selection->runs.count)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                    "--runs selects no run: there are %s, counted from 0",
                    ETF_GROUPED(runs->run_count));
  return ETF_OK;
}
