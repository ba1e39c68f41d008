// constant_work: operators whose inputs all follow from constants, within XNNPACK too.
#include "findings/rules.h"

static bool is_foldable(const etf_site *site) {
  return site->cost.constancy == ETF_FOLDABLE;
}

static bool transposes_weights(const etf_site *site) {
  return site->cost.constancy == ETF_WEIGHT_TRANSPOSE;
}

void etf_find_constant_work(etf_case *c) {
  etf_blame_operators(c, is_foldable, "Every run recomputes the same constants",
                      ETF_REMEDY("Compute them once, at export:", "fold_constants", "program", ""));
  etf_blame_operators(c, transposes_weights, "Every run transposes the same weights",
                      ETF_REMEDY("Store them transposed:", "fold_transposes",
                                 "program, partitioner",
                                 " It sets `do_quant_fusion_and_const_prop=True`."));
}
