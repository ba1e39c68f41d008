// oversized_bound: the arena is planned for dynamic shapes far above any that ran.
#include "findings/rules.h"

static const double MOST_SHARE = 0.25, LEAST_BYTES = 1 << 20;

// A group of decoding steps says nothing of the prompts.
static bool is_the_fullest(const etf_case *c, double share) {
  for (const etf_summary *one = c->report->labels.items; one != ETF_END_OF(c->report->labels);
       one++) {
    const bool is_alike = one->identity.files == c->group->identity.files &&
                          etf_text_same(one->group.method, c->group->group.method);
    if (is_alike && one != c->group &&
        (etf_share_of_bounds(one) > share || (etf_share_of_bounds(one) == share && one < c->group)))
      return false;
  }
  return true;
}

static double bytes_for_results(etf_case *c) {
  etf_dataflow flow;
  etf_error error;
  const etf_status status =
      etf_dataflow_build(&flow, c->group->identity.files->program, etf_method_of(c), &error);
  double size_bytes = 0;
  for (size_t i = 0; status == ETF_OK && i < flow.arena_bytes.count; i++)
    size_bytes += (double)flow.arena_bytes.items[i];
  for (size_t i = 0; status == ETF_OK && i < flow.buffers.count; i++)
    size_bytes -= flow.buffers.items[i].kind == ETF_BUFFER_STATE
                      ? (double)flow.buffers.items[i].size_bytes
                      : 0;
  c->out_of_memory |= status == ETF_ERROR_MEMORY;
  etf_dataflow_free(&flow);
  return fmin(size_bytes, 1e15);
}

void etf_find_oversized_bound(etf_case *c) {
  enum { MOST_GROUPS = 64 };
  const double share = etf_share_of_bounds(c->group);
  if (share > MOST_SHARE || c->report->labels.count > MOST_GROUPS || !is_the_fullest(c, share))
    return;
  const double size_bytes = bytes_for_results(c);
  if (size_bytes >= LEAST_BYTES)
    etf_add_finding(
        c,
        (etf_suspicion){.advice = ETF_BY_HAND("If your real inputs are no larger, export with a "
                                              "lower `max` in `torch.export.Dim`."),
                        .gain_bytes = (int64_t)size_bytes},
        "The largest input was %.2g%% of its upper bound, and that bound takes %s of planned "
        "memory.",
        100 * share, ETF_SIZED(size_bytes));
}
