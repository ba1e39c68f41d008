// whole_cache: attention that works on every slot of a cache, however few are filled.
#include "findings/rules.h"

static bool is_guard(const etf_site *site) {
  static const char *const names[] = {
      "aten::eq.",        "aten::logical_not.", "aten::any.", "aten::where.",
      "aten::full_like.", "aten::mul.Scalar",   NULL};
  const char *const *name = names;
  while (*name && !etf_text_starts_with(site->title, *name))
    name++;
  return *name && (!site->layer.origin.data || etf_text_holds(site->layer.origin, "attention"));
}

bool etf_mark_attention_guards(etf_case *c) {
  const bool has_guards = etf_has_site(c, "aten::any.") && etf_has_site(c, "aten::logical_not.") &&
                          etf_has_site(c, "aten::eq.");
  for (size_t i = 0; i < c->site_count; i++)
    c->sites[i].is_marked = has_guards && is_guard(&c->sites[i]);
  return has_guards;
}

static bool updates_cache(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.updates_cache;
}

void etf_find_whole_cache(etf_case *c) {
  if (!etf_tally_of(c, updates_cache).slowest || c->is_on_a_board ||
      !(etf_has_site(c, "Softmax") || etf_has_site(c, "aten::_softmax")))
    return;
  etf_mark_attention_guards(c);
  // A call that takes the cache may also hold linear layers, which have weights.
  for (etf_site *site = c->sites; site != c->sites + c->site_count; site++)
    site->is_marked |= site->instruction_cost.handles_cache && !etf_is_call_site(site) &&
                       !(site->cost.weight_bytes > 0);
  etf_blame_operators(c, etf_is_marked,
                      "Each token copies and reads the whole cache, however little of it is filled",
                      ETF_BY_HAND("Use ExecuTorch's own `torch.ops.llama.update_cache` and "
                                  "`torch.ops.llama.custom_sdpa`, which stop at the position. In "
                                  "`export_llm`, that is `model.use_sdpa_with_kv_cache=true`."));
}
