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

static bool is_in_bfloat16(const etf_case *c, const etf_instruction *kernel) {
  return kernel->argument_count &&
         c->group->identity.files->program->arguments.items[kernel->first_argument].dtype ==
             ETF_BFLOAT16;
}

static etf_advice advice_for(const etf_case *c, const etf_site *slowest) {
  if (c->is_on_a_board)
    return ETF_BY_HAND(
        "On a microcontroller, they are fast only in int8 and on the board's own backend, such as "
        "ExecuTorch's Cortex-M kernels or Ethos-U. etfast has no remedy for that.");
  if (slowest->cost.arithmetic == ETF_IN_OTHER)
    return ETF_BY_HAND(
        "XNNPACK does not take their dtype. Compute them in float32, as with `model.float()`, and "
        "lower the model with `partitioner=[XnnpackPartitioner()]`.");
  if (is_in_bfloat16(c, slowest->instruction))
    return ETF_REMEDY("XNNPACK takes bfloat16 only with `enable_bf16=True`:", "lower_to_xnnpack",
                      "program", "");
  if (c->group->identity.has_delegates)
    return ETF_BY_HAND("Add a plain `XnnpackPartitioner()` at the end of `partitioner=[...]`. If "
                       "it is there already, it has refused them, and no general cure is known.");
  return ETF_REMEDY("For the CPU of a phone or a computer, lower the model to XNNPACK:",
                    "lower_to_xnnpack", "program", "");
}

void etf_find_not_delegated(etf_case *c) {
  const etf_tally heavy = etf_tally_of(c, is_heavy);
  if (!etf_matters(c, heavy.us))
    return;
  const bool has_delegates = c->group->identity.has_delegates;
  const etf_advice advice = advice_for(c, heavy.slowest);
  const double all_us = etf_tally_of(c, goes_with_it).us;
  etf_add_finding(c, (etf_suspicion){all_us, heavy.slowest, goes_with_it, advice},
                  "Convolutions and matrix products take %.0f%% in %.0f CPU kernel%s, %s.%s",
                  etf_percent_of_run(c, heavy.us), ETF_SO_MANY(heavy.calls),
                  has_delegates ? "outside the delegate" : "and nothing is delegated",
                  etf_matters(c, all_us - heavy.us)
                      ? " The rest of the gain is in other operators that a delegate could take."
                      : "");
}
