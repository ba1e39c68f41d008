// What all rules do: sum up sites, and make a finding of them.
#include "findings/rules.h"

#include <stdarg.h>

static const double LEAST_PERCENT = 2;

etf_tally etf_tally_of(const etf_case *c, etf_site_filter *selects) {
  etf_tally tally = {0};
  for (size_t i = 0; i < c->site_count; i++) {
    const etf_site *site = &c->sites[i];
    if (site->is_claimed || !(site->calls > 0) || !selects(site))
      continue;
    tally.us += site->us + (site->is_event ? 0 : site->calls * c->dispatch_us);
    tally.calls += site->calls;
    if (!tally.slowest || site->us > tally.slowest->us)
      tally.slowest = site;
  }
  return tally;
}

bool etf_matters(const etf_case *c, double us) {
  return c->whole_us > 0 && 100 * us / c->whole_us >= LEAST_PERCENT;
}

void etf_add_finding(etf_case *c, etf_suspicion suspicion, const char *evidence, ...) {
  if (!etf_matters(c, suspicion.gain_us) && !suspicion.gain_bytes)
    return;
  char words[400];
  va_list arguments;
  va_start(arguments, evidence);
  vsnprintf(words, sizeof words, evidence, arguments);
  va_end(arguments);
  etf_report *report = c->report;
  etf_finding finding = {
      .group = c->group->group,
      .rule = c->rule,
      .evidence = etf_dictionary_keep(&report->describer.texts, etf_text_of(words)).data,
      .advice = suspicion.advice.text,
      .remedy = suspicion.advice.remedy,
      .gain_bytes = suspicion.gain_bytes ? suspicion.gain_bytes : ETF_ABSENT,
      .gain_us = report->rate_is_guessed ? NAN : fmin(suspicion.gain_us, c->whole_us),
      .gain_percent = suspicion.gain_bytes ? 0 : etf_percent_of_run(c, suspicion.gain_us),
      .instruction = ETF_ABSENT,
      .number = c->findings->all.count,
      .is_warning = suspicion.is_warning};
  if (suspicion.place) {
    finding.title = suspicion.place->title;
    finding.instruction = suspicion.place->index;
    finding.layer = suspicion.place->layer;
  }
  c->out_of_memory |= !finding.evidence || !ETF_APPEND(c->findings->all, finding);
  for (size_t i = 0; suspicion.claims && i < c->site_count; i++)
    c->sites[i].is_claimed |= suspicion.claims(&c->sites[i]);
}

void etf_blame_operators(etf_case *c, etf_site_filter *selects, const char *what,
                         etf_advice advice) {
  const etf_tally tally = etf_tally_of(c, selects);
  etf_add_finding(c, (etf_suspicion){tally.us, tally.slowest, selects, advice},
                  "%s, in %.0f operator%s.", what, ETF_SO_MANY(tally.calls));
}

bool etf_has_site(const etf_case *c, const char *name) {
  for (size_t i = 0; i < c->site_count; i++)
    if (etf_text_starts_with(c->sites[i].title, name))
      return true;
  return false;
}

static const etf_method *method_of(const etf_summary *group) {
  const etf_program *program = group->identity.files ? group->identity.files->program : NULL;
  return program && group->group.method.data ? etf_program_method(program, group->group.method.data)
                                             : NULL;
}

const etf_method *etf_method_of(const etf_case *c) {
  return method_of(c->group);
}

// The elements of the next input, whose shape it takes off the words.
static double take_elements(etf_text *words) {
  const uint8_t *first = (const uint8_t *)words->data;
  if (words->size_bytes < 4 || etf_load32(first) >= words->size_bytes / 4)
    return NAN;
  const uint32_t rank = etf_load32(first);
  *words = etf_text_from(*words, 4 + 4 * (size_t)rank);
  return (double)etf_count_elements(first + 4, rank);
}

double etf_share_of_bounds(const etf_summary *group) {
  const etf_method *method = group->group.shapes.size_bytes ? method_of(group) : NULL;
  etf_text words = group->identity.shape_words;
  double most = 0;
  for (size_t i = 0; method && i < method->input_count; i++) {
    const etf_tensor_argument *input =
        &group->identity.files->program->arguments.items[method->first_input + i];
    const double share =
        take_elements(&words) / (double)etf_count_elements(input->sizes, input->rank);
    if (input->is_bound)
      most = fmax(most, fmin(share, 1));
  }
  return most > 0 ? most : 1;
}
