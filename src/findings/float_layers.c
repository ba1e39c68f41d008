// weight_bound and compute_bound: float layers of XNNPACK's that int8 makes faster. On CPU kernels,
// quantizing does not pay.
#include "findings/rules.h"

// Smaller weights stay in the caches, and for less work the conversions would eat the gain.
static const double LEAST_WEIGHT_BYTES = 64 * 1024, LEAST_FLOPS = 2e7, LEAST_PERCENT = 25;

#define CHECK " Then check the outputs with `etfast accuracy`."
#define AFTER_FLOAT32(call)                                                                        \
  ETF_BY_HAND(                                                                                     \
      "XNNPACK's quantizer skips 16-bit layers. Export `model.float()`, and quantize that: "       \
      "`etfast.remedies." call "`." CHECK)

typedef enum layer_kind {
  CONVOLUTION,
  LINEAR,
  RECURRENT,
  OTHER_PRODUCT,
  CONVOLUTION_IN_16_BITS,
  LINEAR_IN_16_BITS,
  KIND_COUNT
} layer_kind;

static bool comes_from(const etf_site *site, const char *function) {
  return etf_text_holds(site->layer.origin, function);
}

// Without an ETRecord, the gates give a recurrent layer away.
static bool has_gates(const etf_case *c) {
  size_t sigmoids = 0, tanhs = 0;
  for (size_t i = 0; i < c->site_count; i++) {
    sigmoids += etf_text_starts_with(c->sites[i].title, "Sigmoid");
    tanhs += etf_text_starts_with(c->sites[i].title, "TanH");
  }
  return tanhs >= 4 && sigmoids >= tanhs;
}

static layer_kind kind_of(const etf_site *site, bool is_gated) {
  const bool is_float32 = site->cost.arithmetic == ETF_IN_FLOAT32;
  const layer_kind linear = is_float32 ? LINEAR : LINEAR_IN_16_BITS;
  if (site->cost.is_convolution)
    return is_float32 ? CONVOLUTION : CONVOLUTION_IN_16_BITS;
  if (!site->layer.origin.data || etf_is_hidden_in_block(site->layer))
    return is_gated ? RECURRENT : linear;
  if (comes_from(site, "lstm") || comes_from(site, "gru") || comes_from(site, "rnn"))
    return RECURRENT;
  return comes_from(site, "linear") || comes_from(site, "attention") ? linear : OTHER_PRODUCT;
}

static etf_advice advice_for(layer_kind kind) {
  switch (kind) {
  case CONVOLUTION:
    return ETF_REMEDY("Quantize the convolutions:", "static_int8", "program, inputs", CHECK);
  case LINEAR:
    return ETF_REMEDY("Quantize the linear layers:", "dynamic_int8", "program", CHECK);
  case RECURRENT:
    return ETF_BY_HAND("A recurrent layer reads its weights again at each step. No cure is known, "
                       "since XNNPACK's quantizer skips it.");
  case OTHER_PRODUCT:
    return ETF_BY_HAND("XNNPACK's quantizer skips a product that is written with `@` or `addmm`. "
                       "Write it with `torch.nn.Linear`, which can be quantized.");
  case CONVOLUTION_IN_16_BITS:
    return AFTER_FLOAT32("static_int8(program, inputs)");
  default:
    return AFTER_FLOAT32("dynamic_int8(program)");
  }
}

typedef struct marked {
  etf_tally tally;
  double weight_bytes, flops;
} marked;

// Where the sizes that ran are not known, the layers are taken to have no more of their bounds than
// the inputs do. That is sure enough to choose them by, and not to report.
static marked mark(etf_case *c, layer_kind kind, bool wants_few_flops) {
  const double share = etf_share_of_bounds(c->group);
  const bool is_gated = has_gates(c);
  marked found = {0};
  for (etf_site *site = c->sites; site != c->sites + c->site_count; site++) {
    const etf_cost *cost = &site->cost;
    const double flops = isnan(cost->flops) ? share * cost->most_flops : cost->flops;
    const bool has_few_flops = flops <= ETF_LOW_FLOPS_PER_BYTE * cost->weight_bytes;
    site->is_marked = site->is_event && !site->is_claimed && cost->has_float_weights &&
                      kind_of(site, is_gated) == kind &&
                      (wants_few_flops ? has_few_flops && cost->weight_bytes >= LEAST_WEIGHT_BYTES
                                       : !has_few_flops);
    found.weight_bytes += site->is_marked ? site->calls * cost->weight_bytes : 0;
    found.flops += site->is_marked ? site->calls * flops : 0;
  }
  found.tally = etf_tally_of(c, etf_is_marked);
  return found;
}

void etf_find_weight_bound(etf_case *c) {
  for (layer_kind kind = 0; kind < KIND_COUNT; kind++) {
    const marked found = mark(c, kind, true);
    etf_add_finding(
        c, (etf_suspicion){found.tally.us, found.tally.slowest, etf_is_marked, advice_for(kind)},
        "Each run reads %s of float weights in %.0f layer%s, with little arithmetic per weight, so "
        "memory speed limits it.",
        ETF_SIZED(found.weight_bytes), ETF_SO_MANY(found.tally.calls));
  }
}

void etf_find_compute_bound(etf_case *c) {
  for (layer_kind kind = 0; kind < KIND_COUNT; kind++) {
    const marked found = mark(c, kind, false);
    if (found.flops >= LEAST_FLOPS && etf_percent_of_run(c, found.tally.us) >= LEAST_PERCENT)
      etf_add_finding(
          c, (etf_suspicion){found.tally.us, found.tally.slowest, etf_is_marked, advice_for(kind)},
          "The time goes to multiplying in float, in %.0f layer%s. A CPU does several times as "
          "much in int8.",
          ETF_SO_MANY(found.tally.calls));
  }
}
