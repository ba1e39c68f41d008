// Reads ExecuTorch's bundled_program_schema.fbs, as untrusted input.
#include "model/bundle.h"

#include "base/flatbuffer.h"
#include "format/bytes.h"

enum { BUNDLE_SUITES = 1, BUNDLE_MODEL = 2 };
enum { SUITE_METHOD, SUITE_CASES };
enum { CASE_INPUTS, CASE_OUTPUTS };
enum { UNION_TAG, UNION_MEMBER, VALUE_TENSOR = 1 };
enum { TENSOR_DTYPE, TENSOR_SIZES, TENSOR_DATA, TENSOR_DIM_ORDER };

static etf_fb buffer_of(etf_text bundle) {
  return (etf_fb){(const uint8_t *)bundle.data, (uint32_t)ETF_MIN(bundle.size_bytes, INT32_MAX)};
}

etf_text etf_bundle_model(etf_text bundle) {
  etf_fb fb = buffer_of(bundle);
  const etf_text model = etf_fb_bytes(&fb, etf_fb_root(&fb), BUNDLE_MODEL);
  return fb.damaged ? (etf_text){0} : model;
}

static etf_fb_vector cases_of(etf_fb *fb, const char *method) {
  const etf_fb_vector suites = etf_fb_vector_of(fb, etf_fb_root(fb), BUNDLE_SUITES, 4);
  for (size_t i = 0; i < suites.count; i++) {
    const etf_fb_table suite = etf_fb_item(fb, suites.at, i);
    const etf_text name = etf_fb_string(fb, suite, SUITE_METHOD);
    if (name.data && etf_text_is(name, method))
      return etf_fb_vector_of(fb, suite, SUITE_CASES, 4);
  }
  return (etf_fb_vector){0};
}

size_t etf_bundle_case_count(etf_text bundle, const char *method) {
  etf_fb fb = buffer_of(bundle);
  return cases_of(&fb, method).count;
}

static bool read_tensor(etf_fb *fb, etf_fb_table table, etf_bundled_tensor *tensor) {
  const etf_fb_vector sizes = etf_fb_vector_of(fb, table, TENSOR_SIZES, 4);
  *tensor = (etf_bundled_tensor){.dtype = (int32_t)etf_fb_scalar(fb, table, TENSOR_DTYPE, 1, 0),
                                 .rank = ETF_MIN(sizes.count, ETF_MAX_RANK),
                                 .dim_order = etf_fb_bytes(fb, table, TENSOR_DIM_ORDER),
                                 .data = etf_fb_bytes(fb, table, TENSOR_DATA)};
  memcpy(tensor->sizes, fb->data + sizes.at, tensor->rank * sizeof *tensor->sizes);
  return !fb->damaged && sizes.count <= ETF_MAX_RANK;
}

static bool find_tensor(etf_text bundle, const char *method, size_t test_case, uint32_t list,
                        size_t index, etf_bundled_tensor *tensor) {
  etf_fb fb = buffer_of(bundle);
  const etf_fb_vector cases = cases_of(&fb, method);
  if (test_case >= cases.count)
    return false;
  const etf_fb_vector values =
      etf_fb_vector_of(&fb, etf_fb_item(&fb, cases.at, test_case), list, 4);
  for (size_t i = 0; i < values.count; i++) {
    const etf_fb_table value = etf_fb_item(&fb, values.at, i);
    if (etf_fb_scalar(&fb, value, UNION_TAG, 1, 0) == VALUE_TENSOR && !index--)
      return read_tensor(&fb, etf_fb_child(&fb, value, UNION_MEMBER), tensor);
  }
  return false;
}

bool etf_bundle_input(etf_text bundle, const char *method, size_t test_case, size_t index,
                      etf_bundled_tensor *tensor) {
  return find_tensor(bundle, method, test_case, CASE_INPUTS, index, tensor);
}

bool etf_bundle_output(etf_text bundle, const char *method, size_t test_case, size_t index,
                       etf_bundled_tensor *tensor) {
  return find_tensor(bundle, method, test_case, CASE_OUTPUTS, index, tensor);
}
