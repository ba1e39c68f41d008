// A bundled program (.bpte): a model, with test cases for its methods.
#ifndef ETF_MODEL_BUNDLE_H
#define ETF_MODEL_BUNDLE_H

#include "base/text.h"

static inline bool etf_starts_as_bundle(etf_text bytes) {
  return etf_text_has_at(bytes, 4, "BP08");
}

// The bytes of its .pte file; absent if the bundle is damaged.
etf_text etf_bundle_model(etf_text bundle);

size_t etf_bundle_case_count(etf_text bundle, const char *method);

typedef struct etf_bundled_tensor {
  int32_t dtype;
  uint32_t rank;
  int32_t sizes[ETF_MAX_RANK];
  etf_text dim_order, data;
} etf_bundled_tensor;

// `index` counts a test case's tensor inputs. False if it has no such input, or is damaged.
bool etf_bundle_input(etf_text bundle, const char *method, size_t test_case, size_t index,
                      etf_bundled_tensor *tensor);

// The same for the outputs that it expects.
bool etf_bundle_output(etf_text bundle, const char *method, size_t test_case, size_t index,
                       etf_bundled_tensor *tensor);

#endif
