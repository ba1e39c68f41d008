// constant_work: operators whose inputs are all constants.
#include "analyze/rules.h"

static bool is_foldable(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.constancy == ETF_FOLDABLE;
}

static bool is_not_foldable(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.constancy == ETF_NOT_FOLDABLE;
}

static void find(etf_case *c, etf_site_filter *selects, const char *advice) {
  const etf_tally tally = etf_tally_of(c, selects);
  etf_add_finding(c, (etf_suspicion){tally.us, tally.slowest, selects, advice},
                  "Every run works out the same from constants alone, in %.0f operator%s.",
                  ETF_SO_MANY(tally.calls));
}

void etf_find_constant_work(etf_case *c) {
  find(c, is_foldable,
       "Have the export do it once: "
       "`to_executorch(ExecutorchBackendConfig(do_quant_fusion_and_const_prop=True))`.");
  find(c, is_not_foldable,
       "Work it out in the module's `__init__`, and keep it with `register_buffer`. The export "
       "does not fold it by itself, since the file grows.");
}
