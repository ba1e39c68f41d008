// weight_bound: layers of XNNPACK's that are limited by reading their weights. On CPU kernels,
// quantizing does not pay.
#include "findings/rules.h"

#include <stdlib.h>

// Smaller weights stay in the caches, and quantizing the input would eat the gain.
static const double LEAST_WEIGHT_BYTES = 64 * 1024;

// The elements of the next input, whose shape it takes off the words.
static double take_elements(etf_text *words) {
  const uint8_t *first = (const uint8_t *)words->data;
  if (words->size_bytes < 4 || etf_load32(first) >= words->size_bytes / 4)
    return NAN;
  const uint32_t rank = etf_load32(first);
  *words = etf_text_from(*words, 4 + 4 * (size_t)rank);
  return (double)etf_count_elements(first + 4, rank);
}

// How much of its bound the fullest dynamic input has. The layers behind it are taken to do no more
// of theirs, which is sure enough to choose them by, and not to report.
static double share_of_bounds(const etf_case *c) {
  const etf_group *group = &c->group->group;
  const etf_program *program = c->group->identity.files ? c->group->identity.files->program : NULL;
  const etf_method *method = program && group->method.data && group->shapes.size_bytes
                                 ? etf_program_method(program, group->method.data)
                                 : NULL;
  etf_text words = c->group->identity.shape_words;
  double most = 0;
  for (size_t i = 0; method && i < method->input_count; i++) {
    const etf_tensor_argument *input = &program->arguments.items[method->first_input + i];
    const double share =
        take_elements(&words) / (double)etf_count_elements(input->sizes, input->rank);
    if (input->is_bound)
      most = fmax(most, fmin(share, 1));
  }
  return most > 0 ? most : 1;
}

static bool is_marked(const etf_site *site) {
  return site->is_marked;
}

void etf_find_weight_bound(etf_case *c) {
  const double share = share_of_bounds(c);
  double size_bytes = 0;
  for (size_t i = 0; i < c->site_count; i++) {
    etf_site *site = &c->sites[i];
    const etf_cost *cost = &site->cost;
    const double flops = isnan(cost->flops) ? share * cost->most_flops : cost->flops;
    site->is_marked = site->is_event && cost->has_float_weights &&
                      cost->weight_bytes >= LEAST_WEIGHT_BYTES &&
                      flops <= ETF_LOW_FLOPS_PER_BYTE * cost->weight_bytes;
    size_bytes += site->is_marked ? site->calls * cost->weight_bytes : 0;
  }
  const etf_tally tally = etf_tally_of(c, is_marked);
  etf_add_finding(
      c,
      (etf_suspicion){tally.us, tally.slowest, is_marked,
                      "Quantize the weights, and check the accuracy: `XNNPACKQuantizer` with "
                      "`get_symmetric_quantization_config(is_per_channel=True, is_dynamic=True)`; "
                      "in `export_llm`, `quantization.qmode=8da4w`."},
      "A run reads %.0f %s of float weights in %.0f layer%s, and does little with each.",
      size_bytes / (size_bytes < 1 << 23 ? 1 << 10 : 1 << 20), size_bytes < 1 << 23 ? "KiB" : "MiB",
      ETF_SO_MANY(tally.calls));
}
