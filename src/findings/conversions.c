// conversions: time in quantize, dequantize, dtype and layout changes. Each has its own cure.
#include "findings/rules.h"

// Of the method. Such a conversion is for the caller's sake.
static bool is_at_edge(const etf_site *site) {
  return (site->cost.reads_input && site->instruction_cost.reads_input) ||
         (site->cost.writes_output && site->instruction_cost.writes_output);
}

static bool quantizes_at_edge(const etf_site *site) {
  return site->cost.kind == ETF_WORK_QUANTIZE && is_at_edge(site);
}

// Within XNNPACK, integer operators cost as much as the conversions that they would save.
static bool quantizes_in_kernel(const etf_site *site) {
  return site->cost.kind == ETF_WORK_QUANTIZE && !site->is_event && !is_at_edge(site);
}

static bool changes_dtype(const etf_site *site) {
  return site->cost.kind == ETF_WORK_DTYPE;
}

static bool reorders_at_edge(const etf_site *site) {
  return site->cost.kind == ETF_WORK_LAYOUT && site->is_event && is_at_edge(site);
}

static bool reorders_in_kernel(const etf_site *site) {
  return site->cost.kind == ETF_WORK_LAYOUT && !site->is_event;
}

// With one channel, a model that is exported for NHWC fails to run.
static bool takes_colour_images(const etf_case *c) {
  const etf_method *method = etf_method_of(c);
  for (size_t i = 0; method && i < method->input_count; i++) {
    const etf_tensor_argument *input =
        &c->group->identity.files->program->arguments.items[method->first_input + i];
    if (input->rank == 4 && etf_size_at(input->sizes, 4, 1) > 1 && input->dim_order_count == 4 &&
        input->dim_order[1] == 1)
      return true;
  }
  return false;
}

void etf_find_conversions(etf_case *c) {
  etf_blame_operators(
      c, quantizes_at_edge, "The method quantizes its inputs or dequantizes its outputs",
      ETF_BY_HAND(
          "If your program can pass and take integers, apply `QuantizeInputs` and "
          "`QuantizeOutputs`, from `executorch.exir.passes.quantize_io_pass`, before lowering."));
  etf_blame_operators(
      c, quantizes_in_kernel, "Tensors are quantized and dequantized between the layers",
      c->group->identity.has_delegates || c->is_on_a_board
          ? ETF_BY_HAND("The backend has no integer kernels for the layers between. No general "
                        "cure is known.")
          : ETF_REMEDY("Lower the model to a backend with integer kernels:", "lower_to_xnnpack",
                       "program", ""));
  etf_blame_operators(c, changes_dtype, "Tensors are converted from one dtype to another",
                      ETF_BY_HAND("Keep to one dtype: take the casts out of `forward`, and convert "
                                  "the module and its example inputs, as with `model.float()`."));
  if (takes_colour_images(c))
    etf_blame_operators(
        c, reorders_at_edge, "XNNPACK moves the channels of the method's inputs or outputs",
        ETF_REMEDY("If your program can pass and take images as NHWC, export for that:",
                   "channels_last_inputs", "program", ""));
  etf_blame_operators(
      c, reorders_in_kernel, "Tensors are copied into another dim order",
      ETF_BY_HAND("Keep to one layout: take the changes of `memory_format` out of `forward`, and "
                  "export with example inputs in the layout that the layers use."));
}
