// XNNPACK logs its operators when the last has run, and is known by the numbers in their names.
#include "runs/xnnpack.h"

#include "format/bytes.h"

// From when the call began to log to its end. Calls and sections are both in the order of time.
static double bookkeeping_ticks(etf_block_sections *sections, const etf_node *call) {
  for (; sections->next != sections->end; sections->next++) {
    uint64_t ticks;
    if (sections->next->tag != ETF_TAG_DELEGATE_REPORT ||
        sections->next->payload.size_bytes < sizeof ticks)
      continue;
    memcpy(&ticks, sections->next->payload.data, sizeof ticks);
    if (ticks > call->end)
      break;
    if (ticks >= call->start)
      return (double)ETF_MIN(call->end - ticks, call->self_ticks);
  }
  return NAN;
}

etf_xnnpack_cost etf_xnnpack_cost_of(const etf_runs *runs) {
  const etf_span_tree *tree = &runs->tree;
  etf_xnnpack_cost cost = {NAN, NAN, NAN};
  if (!etf_role_in(ETF_ROLE_DELEGATE_EVENT, tree->role_mask))
    return cost;
  etf_block_sections sections = runs->sections;
  double events = 0;
  for (const etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++) {
    if (node->role == ETF_ROLE_DELEGATE_EVENT && !node->foreign) {
      const etf_text name = etf_node_name(tree, node);
      events += etf_without_number(name).size_bytes < name.size_bytes;
    }
    if (node->role != ETF_ROLE_DELEGATE_CALL || events == 0)
      continue;
    const double bookkeeping_us = bookkeeping_ticks(&sections, node) * runs->us_per_tick;
    const double other_us = (double)node->self_ticks * runs->us_per_tick - fmax(bookkeeping_us, 0);
    if (!isnan(bookkeeping_us))
      cost.bookkeeping_us = fmax(cost.bookkeeping_us, 0) + bookkeeping_us;
    cost.rounding_us = fmax(cost.rounding_us, 0) + fmin(other_us, events);
    cost.rest_us = fmax(cost.rest_us, 0) + fmax(other_us - events, 0);
    events = 0;
  }
  return cost;
}
