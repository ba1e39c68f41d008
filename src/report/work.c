// A span has its instruction's cost, or that of its node in XNNPACK's graph.
#include "report/work.h"

#include "format/bytes.h"

// Where several methods fit a run, their shapes may differ. A span of another name may be only a
// part of its instruction.
static const etf_instruction *instruction_of(const etf_runs *runs, etf_counted_span span) {
  const bool is_whole = etf_role_in(span.node->role, ETF_INSTRUCTION_ROLES);
  if (runs->identity.candidates.data || is_whole == span.is_event)
    return NULL;
  return etf_node_instruction(runs, span.node);
}

// Some run on the same inputs has stored them, which may not be among those selected.
static etf_text find_sizes(const etf_runs *runs) {
  const etf_trace *trace = runs->trace;
  for (const etf_block_section *one = trace->block_sections.items;
       !runs->identity.rare_shapes && one != ETF_END_OF(trace->block_sections); one++) {
    const etf_identity *other =
        one->tag == ETF_TAG_SIZES
            ? etf_recorded_identity(&runs->identities, etf_trace_sections(trace, one->block))
            : NULL;
    if (other && other->model_number == runs->identity.model_number &&
        etf_text_same(other->method, runs->identity.method) &&
        etf_text_same(other->shape_words, runs->identity.shape_words))
      return one->payload;
  }
  return (etf_text){0};
}

static etf_costs *costs_of(etf_work_counter *counter, const etf_runs *runs, uint32_t group) {
  const uint32_t place = etf_dictionary_add(&counter->groups, ETF_KEY(group));
  if (place == ETF_NONE || (place == counter->sizes_of_group.count &&
                            !ETF_APPEND(counter->sizes_of_group, find_sizes(runs))))
    return NULL;
  const etf_text sizes = counter->sizes_of_group.items[place];
  const void *const key[] = {runs->model->program, sizes.data};
  const uint32_t number = etf_dictionary_add(&counter->cost_keys, ETF_KEY(key));
  if (number == ETF_NONE || (number == counter->costs.count &&
                             !ETF_APPEND(counter->costs, (etf_costs){runs->model->program, sizes})))
    return NULL;
  return &counter->costs.items[number];
}

static bool add_site(etf_work_counter *counter, const etf_runs *runs, etf_counted_span span,
                     etf_sites *sites, etf_describer *describer) {
  const etf_instruction *instruction = instruction_of(runs, span);
  etf_costs *costs = costs_of(counter, runs, span.group);
  const etf_cost *cost = costs ? etf_instruction_cost(costs, runs->method, instruction) : NULL;
  if (!cost)
    return false;
  etf_site site = {.group = span.group,
                   .number = (uint32_t)sites->count,
                   .instruction = instruction,
                   .cost = *cost,
                   .instruction_cost = *cost,
                   .layer = etf_node_layer(runs, span.node),
                   .index = span.node->instruction,
                   .is_event = span.is_event};
  if (span.is_event) {
    const etf_xnn_part *part = etf_node_place(runs, span.node).part;
    site.cost = part ? etf_part_cost(costs, instruction, *part) : ETF_UNKNOWN_COST;
    site.title = etf_dictionary_keep(&describer->texts, etf_node_name(&runs->tree, span.node));
  } else {
    site.title = etf_describe_operator(describer, instruction->name, instruction->overload);
  }
  return site.title.data && ETF_APPEND(*sites, site);
}

bool etf_count_work(etf_work_counter *counter, const etf_runs *runs, etf_counted_span span,
                    etf_sites *sites, etf_describer *describer, etf_work *work) {
  *work = (etf_work){span.sign, NAN, NAN, NAN};
  const etf_instruction *instruction = instruction_of(runs, span);
  if (!instruction)
    return true;
  const uint32_t key[] = {span.group, span.is_event ? span.node->name : ETF_NONE,
                          (uint32_t)(instruction - runs->model->program->instructions.items)};
  const uint32_t number = etf_dictionary_add(&counter->site_numbers, ETF_KEY(key));
  if (number == ETF_NONE ||
      (number == sites->count && !add_site(counter, runs, span, sites, describer)))
    return false;
  etf_site *site = &sites->items[number];
  site->us += span.sign * span.time_us;
  site->calls += span.sign;
  *work = (etf_work){.calls = span.sign,
                     .flops = span.sign * site->cost.flops,
                     .bytes = span.sign * site->cost.bytes,
                     .weight_bytes = span.sign * site->cost.weight_bytes,
                     .rounded_calls = span.is_event ? span.sign : 0,
                     .arithmetic = site->cost.arithmetic};
  return true;
}

void etf_work_counter_free(etf_work_counter *counter) {
  for (size_t i = 0; i < counter->costs.count; i++)
    etf_costs_free(&counter->costs.items[i]);
  free(counter->costs.items);
  free(counter->sizes_of_group.items);
  etf_dictionary_free(&counter->cost_keys);
  etf_dictionary_free(&counter->groups);
  etf_dictionary_free(&counter->site_numbers);
}
