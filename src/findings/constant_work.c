// constant_work: operators whose inputs are all constants.
#include "findings/rules.h"

static bool is_foldable(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.constancy == ETF_FOLDABLE;
}

static bool is_not_foldable(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.constancy == ETF_NOT_FOLDABLE;
}

void etf_find_constant_work(etf_case *c) {
  const char *what = "Every run works out the same from constants alone";
  etf_blame_operators(
      c, is_foldable, what,
      "Have the export do it once: "
      "`to_executorch(ExecutorchBackendConfig(do_quant_fusion_and_const_prop=True))`.");
  etf_blame_operators(
      c, is_not_foldable, what,
      "Work it out in the module's `__init__`, and keep it with `register_buffer`. The export "
      "does not fold it by itself, since the file grows.");
}
