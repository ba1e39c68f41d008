// Only outputs of the same sizes, from inputs of the same sizes, can be compared.
#include "measure/output_change.h"

#include "tensors/deviation.h"

#include <etfast/control.h>

enum { MOST_TOKENS = 32, MOST_OUTPUTS = 256 };

typedef struct output_sums {
  etf_deviation deviation;
  bool differs_in_kind;
} output_sums;

static bool have_same_inputs(const etf_runtime *runtime, etf_loaded_model *const models[2]) {
  for (size_t i = 0;; i++) {
    etf_tensor_view a, b;
    const bool has_a = runtime->input(models[0], i, &a), has_b = runtime->input(models[1], i, &b);
    if (!has_a || !has_b)
      return has_a == has_b;
    if (!etf_have_same_sizes(&a.shape, &b.shape) ||
        etf_is_wide_float(a.shape.dtype) != etf_is_wide_float(b.shape.dtype))
      return false;
  }
}

// Each may have been bundled with inputs of its own.
static bool have_same_source(const etf_method_plan *a, const etf_method_plan *b) {
  if (!a->bundle.data || !b->bundle.data)
    return !a->bundle.data && !b->bundle.data;
  etf_bundled_tensor x, y;
  for (size_t i = 0; etf_bundle_input(a->bundle, a->name, a->test_case, i, &x); i++)
    if (!etf_bundle_input(b->bundle, b->name, b->test_case, i, &y) ||
        !etf_text_same(x.data, y.data))
      return false;
  return true;
}

// Returns the number of outputs that either has.
static size_t add_outputs(const etf_runtime *runtime, etf_loaded_model *const models[2],
                          output_sums *sums) {
  for (size_t i = 0; i < MOST_OUTPUTS; i++) {
    etf_tensor_view a, b;
    const bool has_a = runtime->output(models[0], i, &a), has_b = runtime->output(models[1], i, &b);
    if (!has_a && !has_b)
      return i;
    sums[i].differs_in_kind |= !has_a || !has_b || !etf_have_same_sizes(&a.shape, &b.shape) ||
                               !etf_dtype_size(a.shape.dtype) || !etf_dtype_size(b.shape.dtype) ||
                               etf_is_wide_float(a.shape.dtype) != etf_is_wide_float(b.shape.dtype);
    if (!sums[i].differs_in_kind &&
        !etf_deviation_add(&sums[i].deviation,
                           (etf_tensor_pair){&a, &b, etf_usual_channel_axis(&a.shape),
                                             .compares_tops = etf_is_wide_float(a.shape.dtype)}))
      etf_die("out of memory");
  }
  return MOST_OUTPUTS;
}

static void decode_unrecorded(etf_driver *driver, etf_loaded_model *model, uint32_t position) {
  etf_set_enabled(driver->recorder, false);
  driver->runtime->feed(model, position, 1);
  driver->runtime->run(model);
  etf_set_enabled(driver->recorder, true);
}

static uint32_t narrowed(uint64_t count) {
  return (uint32_t)ETF_MIN(count, UINT32_MAX);
}

static etf_output_change_tag describe(etf_deviation *sums) {
  const etf_snr snr = etf_snr_of(sums);
  return (etf_output_change_tag){.snr_db = (float)snr.all_db,
                                 .worst_channel_snr_db = (float)snr.worst_channel_db,
                                 .max_error = (float)sums->max_error,
                                 .worst_channel = (int32_t)snr.worst_channel,
                                 .tops = narrowed(sums->tops),
                                 .agreeing_tops = narrowed(sums->agreeing_tops),
                                 .new_nans = narrowed(sums->new_nans),
                                 .new_infs = narrowed(sums->new_infs)};
}

etf_output_change_tags etf_compare_outputs(etf_driver drivers[2], etf_loaded_model *const models[2],
                                           uint64_t first_model) {
  const etf_method_plan *method = drivers->method;
  const uint32_t steps = method->prompt_tokens ? ETF_MIN(method->new_tokens - 1, MOST_TOKENS) : 0;
  output_sums sums[MOST_OUTPUTS] = {0};
  size_t count = steps ? 0 : add_outputs(drivers->runtime, models, sums);
  for (uint32_t step = 0; step < steps; step++) {
    for (size_t side = 0; side < 2; side++)
      decode_unrecorded(&drivers[side], models[side], method->prompt_tokens + step);
    count = add_outputs(drivers->runtime, models, sums);
  }
  const bool is_fair = have_same_inputs(drivers->runtime, models) &&
                       have_same_source(method, drivers[1].method) &&
                       method->prompt_tokens == drivers[1].method->prompt_tokens;
  etf_output_change_tags changes = {0};
  for (size_t i = 0; i < count; i++) {
    etf_output_change_tag change = describe(&sums[i].deviation);
    change.first_model = first_model;
    change.output = (uint32_t)i;
    change.flags = (etf_makes_inputs_up(method) ? ETF_MADE_UP_INPUTS : 0) |
                   (is_fair && !sums[i].differs_in_kind ? 0 : ETF_NOT_COMPARABLE);
    if (!ETF_APPEND(changes, change))
      etf_die("out of memory");
    etf_deviation_free(&sums[i].deviation);
  }
  return changes;
}
