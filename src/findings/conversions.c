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

void etf_find_conversions(etf_case *c) {
  etf_blame_operators(
      c, quantizes_at_edge, "The method quantizes its inputs or dequantizes its outputs",
      "If your program can pass and take integers, apply `QuantizeInputs` and `QuantizeOutputs`, "
      "from `executorch.exir.passes.quantize_io_pass`, before lowering.");
  etf_blame_operators(c, quantizes_in_kernel,
                      "Tensors are quantized and dequantized between the layers",
                      "Lower those layers to a backend that has integer kernels, as with "
                      "`partitioner=[XnnpackPartitioner()]`.");
  etf_blame_operators(
      c, changes_dtype, "Tensors are converted from one dtype to another",
      "Keep to one dtype: take the casts out of `forward`, and convert the module and its "
      "example inputs, as with `model.float()`.");
  etf_blame_operators(
      c, reorders_at_edge, "XNNPACK moves the channels of the method's inputs or outputs",
      "If your program can pass and take images as NHWC, export the module and its example inputs "
      "with `.to(memory_format=torch.channels_last)`.");
  etf_blame_operators(
      c, reorders_in_kernel, "Tensors are copied into another dim order",
      "Keep to one layout: take the changes of `memory_format` out of `forward`, and export with "
      "example inputs in the layout that the layers use.");
}
