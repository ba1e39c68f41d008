// A fault is stored with every later run, so that it outlasts the warm-up and a ring.
#include "measure/output_watch.h"

#include "model/bundle.h"
#include "record/tagged.h"
#include "tensors/deviation.h"

#include <math.h>

enum { EARLY_RUNS = 8, BYTES_A_RUN = 4096 };

// Kernels that add in another order stay above these.
static const double LEAST_DB = 60, LEAST_DB_IN_16_BITS = 30;

static void blame(etf_output_watch *watch, size_t fault, size_t output) {
  if (!watch->faults.outputs[fault])
    watch->faults.outputs[fault] = (uint32_t)output + 1;
}

static void look_for_not_finite(etf_output_watch *watch, size_t index,
                                const etf_tensor_view *output) {
  etf_elements elements;
  etf_elements_begin(&elements, &output->shape, output->data);
  double batch[ETF_ELEMENT_BATCH];
  for (size_t length; (length = etf_elements_next(&elements, batch));)
    for (size_t i = 0; i < length; i++)
      if (!isfinite(batch[i]))
        blame(watch, isnan(batch[i]) ? ETF_NAN_OUTPUT : ETF_INF_OUTPUT, index);
}

// The bundle's bytes are in the order of the method's output, unless it gives another.
static double snr_against(const etf_bundled_tensor *bundled, const etf_tensor_view *output) {
  etf_tensor_view expected = {output->shape, (const uint8_t *)bundled->data.data};
  expected.shape.dtype = bundled->dtype;
  const uint8_t *order = (const uint8_t *)bundled->dim_order.data;
  const bool has_order = bundled->dim_order.size_bytes == bundled->rank;
  bool fits = bundled->rank == output->shape.rank && etf_dtype_size(bundled->dtype) &&
              bundled->data.size_bytes ==
                  etf_element_count(&output->shape) * etf_dtype_size(bundled->dtype);
  for (uint32_t dim = 0; fits && dim < bundled->rank; dim++)
    fits = bundled->sizes[dim] == output->shape.sizes[dim] &&
           (!has_order || memchr(order, (int)dim, bundled->rank));
  if (!fits)
    return -INFINITY;
  if (has_order)
    etf_set_strides(&expected.shape, order);
  etf_deviation sums = {0};
  if (!etf_deviation_add(&sums, (etf_tensor_pair){&expected, output, ETF_MAX_RANK}))
    etf_die("out of memory");
  const double snr_db = etf_snr_of(&sums).all_db;
  etf_deviation_free(&sums);
  return snr_db;
}

static void compare_with_bundle(etf_output_watch *watch, size_t index,
                                const etf_tensor_view *output) {
  const etf_method_plan *method = watch->method;
  etf_bundled_tensor bundled;
  if (watch->faults.outputs[ETF_UNEXPECTED_OUTPUT] ||
      !etf_bundle_output(method->bundle, method->name, method->test_case, index, &bundled))
    return;
  const double snr_db = snr_against(&bundled, output),
               least_db = etf_dtype_size(output->shape.dtype) == 2 ? LEAST_DB_IN_16_BITS : LEAST_DB;
  if (snr_db < (etf_is_wide_float(output->shape.dtype) ? least_db : INFINITY)) {
    blame(watch, ETF_UNEXPECTED_OUTPUT, index);
    watch->faults.expected_snr_db = (float)snr_db;
  }
}

static void compare_with_first_run(etf_output_watch *watch, size_t index, uint64_t hash) {
  if (index == watch->first_hashes.count && !ETF_APPEND(watch->first_hashes, hash))
    etf_die("out of memory");
  if (watch->first_hashes.items[index] != hash)
    blame(watch, ETF_VARYING_OUTPUT, index);
}

static void check(etf_output_watch *watch, const etf_runtime *runtime, etf_loaded_model *model) {
  const etf_method_plan *method = watch->method;
  etf_tensor_view output;
  watch->unchecked_runs = watch->size_bytes = 0;
  for (size_t i = 0; runtime->output(model, i, &output); i++) {
    const size_t size_bytes =
        output.data ? (size_t)etf_element_count(&output.shape) * etf_dtype_size(output.shape.dtype)
                    : 0;
    watch->size_bytes += size_bytes;
    if (etf_may_be_not_finite(output.shape.dtype, output.data, size_bytes) && size_bytes)
      look_for_not_finite(watch, i, &output);
    if (!method->has_state && !method->prompt_tokens)
      compare_with_first_run(watch, i, etf_hash_bytes(output.data, size_bytes));
    if (method->bundle.data && watch->runs == 1 && size_bytes)
      compare_with_bundle(watch, i, &output);
  }
}

static void store(const etf_output_watch *watch, etf_recorder *recorder) {
  static const uint32_t none[ETF_OUTPUT_FAULTS];
  if (memcmp(watch->faults.outputs, none, sizeof none) != 0)
    etf_log_add_tagged(recorder, ETF_TAG_OUTPUTS, &watch->faults, sizeof watch->faults);
}

void etf_output_watch_restart(etf_output_watch *watch, const etf_method_plan *method) {
  free(watch->first_hashes.items);
  *watch = (etf_output_watch){method,
                              .faults.has_made_up_inputs = method && etf_makes_inputs_up(method)};
}

void etf_output_watch_follow(etf_output_watch *watch, const etf_runtime *runtime,
                             etf_loaded_model *model, etf_recorder *recorder) {
  watch->runs++;
  watch->unchecked_runs++;
  if (watch->runs <= EARLY_RUNS || watch->unchecked_runs * BYTES_A_RUN >= watch->size_bytes)
    check(watch, runtime, model);
  store(watch, recorder);
}

void etf_output_watch_finish(etf_output_watch *watch, const etf_runtime *runtime,
                             etf_loaded_model *model, etf_recorder *recorder) {
  if (watch->unchecked_runs) {
    check(watch, runtime, model);
    store(watch, recorder);
  }
  etf_output_watch_restart(watch, NULL);
}
