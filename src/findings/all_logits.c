// all_logits: a language model's last layer is applied to every position of the prompt.
#include "findings/rules.h"

static const double LEAST_POSITIONS = 4, LEAST_VOCABULARY = 2000;

static bool takes_tokens(const etf_case *c) {
  const etf_method *method = etf_method_of(c);
  if (!method || !method->input_count)
    return false;
  const int32_t dtype =
      c->group->identity.files->program->arguments.items[method->first_input].dtype;
  return dtype == ETF_INT64 || dtype == ETF_INT32;
}

void etf_find_all_logits(etf_case *c) {
  etf_site *last = NULL;
  for (etf_site *site = c->sites; site != c->sites + c->site_count; site++) {
    site->is_marked = false;
    if (site->cost.kind == ETF_WORK_HEAVY && site->cost.columns >= LEAST_VOCABULARY &&
        site->instruction_cost.writes_output && (!last || site->cost.columns > last->cost.columns))
      last = site;
  }
  if (!last || !takes_tokens(c) || last->cost.is_convolution || isnan(last->cost.flops) ||
      last->cost.rows < LEAST_POSITIONS || last->cost.columns <= 4 * last->cost.depth)
    return;
  last->is_marked = true;
  etf_add_finding(c,
                  (etf_suspicion){last->us * (1 - 1 / last->cost.rows), last, etf_is_marked,
                                  ETF_BY_HAND("To generate, only the last position's are needed. "
                                              "Take `hidden[:, -1:]` before that layer.")},
                  "The last layer computes %.0f logits for each of %.0f positions.",
                  last->cost.columns, last->cost.rows);
}
