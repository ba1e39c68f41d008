// split_delegate: cheap operators that cut a delegate into pieces, and the copies at the cuts.
#include "findings/rules.h"

// A cache's update goes with the attention kernel, which no export moves into a delegate.
static bool is_cut(const etf_site *site) {
  const etf_cost *cost = &site->cost;
  return etf_is_kernel_site(site) && cost->kind == ETF_WORK_LIGHT && cost->most_bytes != 0 &&
         cost->follows_delegate && cost->precedes_delegate &&
         !etf_text_starts_with(site->instruction->name, "llama::");
}

// XNNPACK converts what enters and leaves it. Vulkan and VGF log their copies by name.
static bool is_copy_at_cut(const etf_site *site) {
  const bool is_conversion = site->is_event && etf_is_conversion(site->cost.kind);
  const bool enters =
      is_conversion ? site->cost.reads_input : etf_text_holds(site->title, "_COPY_INPUTS");
  const bool leaves =
      is_conversion ? site->cost.writes_output : etf_text_holds(site->title, "_COPY_OUTPUTS");
  return site->is_event && ((enters && site->instruction_cost.follows_delegate) ||
                            (leaves && site->instruction_cost.precedes_delegate));
}

static bool continues(const etf_site *site) {
  return etf_is_call_site(site) && site->cost.continues_delegate;
}

// Within one call, such an operator might have been fused into the one before it.
static bool is_unfused(const etf_site *site) {
  return site->is_event && site->cost.kind == ETF_WORK_LIGHT && site->cost.reads_input &&
         site->cost.writes_output && site->instruction_cost.continues_delegate;
}

static bool is_lost(const etf_site *site) {
  return is_cut(site) || is_copy_at_cut(site) || is_unfused(site);
}

// Only XNNPACK's is known. Its rounding may hide a microsecond of each call's.
static double overhead_of_call(const etf_case *c, double calls) {
  const etf_xnnpack_cost *cost = &c->group->typical.xnnpack;
  return c->dispatch_us + fmax(cost->rest_us / calls + fmin(cost->rounding_us / calls, 1), 0);
}

// The names are among those that etfast has a formula for, so they are not the user's text.
static void name_slowest_cuts(const etf_case *c, char *words, size_t capacity_bytes) {
  enum { MOST_NAMED = 3, MOST_KINDS = 256 };
  struct kind {
    etf_text name;
    double us;
  } kinds[MOST_KINDS + 1] = {0};
  size_t count = 0;
  for (const etf_site *site = c->sites; site != c->sites + c->site_count; site++) {
    if (site->is_claimed || !is_cut(site))
      continue;
    size_t i = 0;
    while (i < count && !etf_text_same(kinds[i].name, site->instruction->name))
      i++;
    kinds[i] = (struct kind){site->instruction->name, kinds[i].us + site->us};
    count += i == count && count < MOST_KINDS;
  }
  for (size_t named = 0, used = 0; named < MOST_NAMED && named < count; named++) {
    struct kind *slowest = kinds;
    for (size_t i = 0; i < count; i++)
      slowest = kinds[i].us > slowest->us ? &kinds[i] : slowest;
    used += (size_t)snprintf(words + used, capacity_bytes - used, "%s`%.*s`", named ? ", " : "",
                             ETF_SHOW(slowest->name));
    slowest->us = -1;
  }
}

static bool is_idle_copy(const etf_site *site) {
  return etf_is_kernel_site(site) && site->cost.copies_as_is && site->cost.precedes_delegate;
}

static bool is_cube(const etf_site *site) {
  return is_cut(site) && etf_text_is(site->instruction->name, "aten::pow");
}

// These two have a cure, so they are taken out first.
static void find_known_cuts(etf_case *c) {
  if (etf_mark_attention_guards(c)) {
    const etf_tally guards = etf_tally_of(c, etf_is_marked);
    etf_add_finding(
        c,
        (etf_suspicion){
            guards.us, guards.slowest, etf_is_marked,
            ETF_REMEDY("Use a form that XNNPACK takes whole:", "plain_attention", "program", "")},
        "PyTorch's form of `scaled_dot_product_attention` leaves the delegate, in %.0f operator%s.",
        ETF_SO_MANY(guards.calls));
  }
  etf_blame_operators(
      c, is_idle_copy, "Tensors leave the delegate only to be copied",
      ETF_REMEDY("Let XNNPACK's passes drop the copies:", "xnnpack_passes", "program", ""));
}

void etf_find_split_delegate(etf_case *c) {
  if (c->uses_xnnpack)
    find_known_cuts(c);
  const etf_tally calls = etf_tally_of(c, etf_is_call_site), cuts = etf_tally_of(c, is_cut),
                  continued = etf_tally_of(c, continues), lost = etf_tally_of(c, is_lost);
  if (!cuts.slowest && !continued.slowest)
    return;
  etf_suspicion suspicion = {lost.us + (calls.calls - 1) * overhead_of_call(c, calls.calls),
                             .claims = is_lost};
  const double copies_percent = etf_percent_of_run(c, etf_tally_of(c, is_copy_at_cut).us);
  char copies[64] = "", names[256] = "";
  if (copies_percent >= 0.5)
    snprintf(copies, sizeof copies, " Copies at the cuts take %.0f%%.", copies_percent);
  if (!cuts.slowest || continued.calls > calls.calls / 2) {
    suspicion.place = lost.slowest ? lost.slowest : continued.slowest;
    suspicion.advice =
        ETF_BY_HAND("Let one partitioner take them together: leave out `per_op_mode=True`, and any "
                    "partitioner that takes only some of them.");
    etf_add_finding(c, suspicion, "%.0f of %.0f delegate calls only go on with the one before.%s",
                    ceil(continued.calls), ceil(calls.calls), copies);
    return;
  }
  suspicion.place = cuts.slowest;
  suspicion.advice =
      c->uses_xnnpack && is_cube(cuts.slowest)
          ? ETF_BY_HAND("If the power is a whole number, multiply instead, as in `x * x * x`.")
          : ETF_BY_HAND("The backend does not take these operators, and no cure is known. To write "
                        "them with others is usually slower.");
  name_slowest_cuts(c, names, sizeof names);
  etf_add_finding(c, suspicion,
                  "The model makes %.0f delegate calls, with %.0f cheap operator%s between them; "
                  "the slowest: %s.%s",
                  ceil(calls.calls), ETF_SO_MANY(cuts.calls), names, copies);
}
