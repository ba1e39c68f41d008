// Goes through every block once, and counts.
#include "events/check.h"

#include "read/trace.h"
#include "report/trace_notes.h"

const etf_obstacle_text etf_misreading_texts[] = {
    {"repeats", "blocks in which an instruction runs again; it keeps the last call only"},
    {"strides", "tensors that are not contiguous; it ignores their strides"},
    {"foreign_clock", "events in a delegate's own clock; it shows them as time"},
    {"wrap", "blocks in which a 32-bit clock wraps; it is one tick short"},
    {"backwards", "spans that end before they start; it takes them for a wrap"},
    {"merged_values",
     "later runs with logged values; with a debug buffer, it fails if they differ"}};

static bool is_contiguous(const etf_stored_tensor *tensor) {
  uint64_t stride = 1;
  for (uint32_t i = tensor->rank; i--; stride *= (uint64_t)tensor->sizes[i])
    if (tensor->sizes[i] > 1 && (uint64_t)tensor->strides[i] != stride && tensor->offset >= 0)
      return false;
  return true;
}

static uint64_t count_strided_tensors(const etf_block *block) {
  uint64_t count = 0;
  etf_event event;
  etf_stored_tensor tensor;
  for (size_t i = 0; etf_block_event(block, i, &event); i++)
    for (size_t k = 0; event.kind == ETF_EVENT_VALUE && etf_value_tensor(&event.value, k, &tensor);
         k++)
      count += !is_contiguous(&tensor);
  return count;
}

// False when memory runs out.
static bool count_misreadings(etf_check *check, const etf_runs *runs) {
  const etf_span_tree *tree = &runs->tree;
  uint64_t *counts = check->misreadings;
  etf_dictionary seen = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < tree->nodes.count; i++) {
    const etf_node *node = &tree->nodes.items[i];
    const uint32_t signature[] = {node->name, (uint32_t)node->instruction};
    counts[ETF_MISREADS_FOREIGN_CLOCK] += node->foreign;
    ok = etf_dictionary_add(&seen, ETF_KEY(signature)) != ETF_NONE;
  }
  counts[ETF_MISREADS_REPEATS] += seen.keys.count < tree->nodes.count;
  etf_dictionary_free(&seen);
  counts[ETF_MISREADS_BACKWARDS] += tree->backwards_count;
  counts[ETF_MISREADS_WRAP] += tree->wrapped;
  if (tree->value_count) {
    counts[ETF_MISREADS_MERGED_VALUES] += check->has_values;
    counts[ETF_MISREADS_STRIDES] += count_strided_tensors(&runs->block);
    check->has_values = true;
  }
  return ok;
}

static bool has_losses(const etf_trace *trace) {
  const etf_losses *losses = &trace->info.losses;
  return losses->dropped_runs || losses->dropped_events || losses->lost_values ||
         losses->lost_names || losses->bad_calls || trace->info.unfinished_count ||
         etf_trace_has_gaps(trace);
}

etf_status etf_check_trace(etf_check *check, const etf_trace *trace, const etf_selection *selection,
                           etf_error *error) {
  *check = (etf_check){.trace = trace, .has_losses = has_losses(trace)};
  etf_runs runs;
  etf_runs_begin(&runs, trace, selection, error);
  while (etf_runs_next(&runs)) {
    check->runs += runs.run >= 0;
    check->has_rows |= etf_count_obstacles(&runs.block, check->obstacles);
    if (!count_misreadings(check, &runs))
      etf_runs_out_of_memory(&runs);
  }
  check->has_obstacles = !check->has_rows;
  for (size_t i = ETF_OBSTACLE_NONE + 1; i < ETF_OBSTACLE_COUNT; i++)
    check->has_obstacles |= check->obstacles[i] > 0;
  etf_note_losses(&check->notes, trace);
  etf_note_doubts(&check->notes, trace, selection);
  if (check->notes.failed)
    etf_runs_out_of_memory(&runs);
  return etf_runs_end(&runs);
}
