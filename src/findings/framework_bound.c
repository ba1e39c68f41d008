// framework_bound: many tiny operators. To call such a kernel, and for it to check its arguments,
// takes longer than its arithmetic.
#include "findings/rules.h"

static const double MOST_TINY_BYTES = 1024, LEAST_CALLS = 32, LEAST_PERCENT = 25;

static bool is_tiny(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.most_bytes <= MOST_TINY_BYTES;
}

void etf_find_framework_bound(etf_case *c) {
  const etf_tally tally = etf_tally_of(c, is_tiny);
  if (tally.calls < LEAST_CALLS || etf_percent_of_run(c, tally.us) < LEAST_PERCENT)
    return;
  etf_add_finding(
      c,
      (etf_suspicion){
          tally.us, tally.slowest, is_tiny,
          ETF_BY_HAND("Use fewer and larger operators. The export unrolls a Python loop over "
                      "rows, heads or steps: write it as one operator on the whole tensor.")},
      "A run calls %.0f operators that each touch 1 KiB or less.", ceil(tally.calls));
}
