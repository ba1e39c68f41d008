// not_delegated: heavy operators on CPU kernels. Those of the LLM, torchao and Cortex-M libraries
// were chosen on purpose, and XNNPACK does not take them.
#include "findings/rules.h"

static bool could_go(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.suits_xnnpack;
}

static bool is_heavy(const etf_site *site) {
  return could_go(site) && site->cost.kind == ETF_WORK_HEAVY;
}

// Layout changes within a model are there for the kernels between the delegate's calls.
static bool goes_with_it(const etf_site *site) {
  return could_go(site) || (site->is_event && etf_is_conversion(site->cost.kind) &&
                            (site->cost.reads_input || site->cost.writes_output));
}

static const char *advice_for(const etf_site *slowest, bool has_delegates) {
  if (slowest->cost.arithmetic == ETF_IN_OTHER)
    return "XNNPACK does not take their dtype. Compute them in float32, as with `model.float()`, "
           "and lower the model with `partitioner=[XnnpackPartitioner()]`.";
  if (has_delegates)
    return "Add a plain `XnnpackPartitioner()` at the end of `partitioner=[...]`. If it is there, "
           "`verbose=True` logs why it refuses them.";
  return "Lower the model to a backend; for the CPU of a phone or a computer, "
         "`to_edge_transform_and_lower(program, partitioner=[XnnpackPartitioner()])`.";
}

void etf_find_not_delegated(etf_case *c) {
  const etf_tally heavy = etf_tally_of(c, is_heavy);
  if (!etf_matters(c, heavy.us))
    return;
  const bool has_delegates = c->group->identity.has_delegates;
  const char *advice = advice_for(heavy.slowest, has_delegates);
  etf_add_finding(
      c, (etf_suspicion){etf_tally_of(c, goes_with_it).us, heavy.slowest, goes_with_it, advice},
      "Convolutions and matrix products take %.0f%% in %.0f CPU kernel%s, %s.",
      etf_percent_of_run(c, heavy.us), ETF_SO_MANY(heavy.calls),
      has_delegates ? "outside the delegate" : "and nothing is delegated");
}
