// The medians of a language model's runs would miss a prompt that goes in more pieces, or tokens
// that slow down only late. So whole generations are compared, each with those of its own length.
#include "diff/steps.h"

#include "diff/verdicts.h"

#include <stdlib.h>

enum { MAX_KINDS = 64 }; // Each walks all generations.

static const etf_group *group_of(const etf_report *report, const etf_generation *generation) {
  return &report->labels.items[generation->group].group;
}

typedef struct kind {
  const etf_group *group;
  uint32_t prompt_tokens, steps;
} kind;

static bool is_of(kind wanted, const etf_report *report, const etf_generation *one) {
  const etf_group *group = group_of(report, one);
  return one->prompt_tokens == wanted.prompt_tokens && one->steps == wanted.steps &&
         etf_text_same(group->method, wanted.group->method) &&
         etf_text_same(group->label, wanted.group->label);
}

typedef struct phase_times {
  etf_samples samples;
  etf_timings timings;
} phase_times;

static bool collect(const etf_report *report, kind wanted, bool is_decode, bool has_detail,
                    phase_times *times) {
  times->samples.count = times->timings.count = 0;
  for (const etf_generation *one = report->generations.items;
       one != ETF_END_OF(report->generations); one++) {
    const double us = (is_decode ? one->step_us : one->first_token_us)[has_detail];
    if (!isnan(us) && is_of(wanted, report, one) &&
        !(ETF_APPEND(times->samples, us) &&
          ETF_APPEND(times->timings, (etf_timing){us, one->recording})))
      return false;
  }
  return true;
}

static bool add_phase(etf_diff *diff, etf_report *const sides[2], kind wanted, bool is_decode) {
  phase_times times[2] = {0};
  etf_change change = {.group = {ETF_ABSENT, wanted.group->label, wanted.group->method},
                       .group_title =
                           wanted.group->method.data ? wanted.group->method : wanted.group->label,
                       .cluster = ETF_ABSENT,
                       .phase = is_decode ? "decode" : "prefill"};
  bool ok = true;
  // Times with no tracer are true. Otherwise those with detail are at least alike.
  for (int attempt = 0; ok && attempt < 3 && !etf_is_judged(&change); attempt++) {
    change.is_of_detail =
        attempt == 1 || (attempt == 2 && sides[0]->summary.detailed_runs == sides[0]->summary.runs);
    for (size_t side = 0; side < 2; side++)
      ok = ok && collect(sides[side], wanted, is_decode, change.is_of_detail, &times[side]);
    change.before_calls = times[0].samples.count ? (double)times[0].samples.count : NAN;
    change.after_calls = times[1].samples.count ? (double)times[1].samples.count : NAN;
  }
  etf_judge_change(&change, times[0].samples.count ? &times[0].samples : NULL,
                   times[1].samples.count ? &times[1].samples : NULL, ETF_SIGNIFICANCE);
  if (diff->evidence.unit != ETF_OF_RUNS)
    ok = ok && etf_judge_recordings(&change,
                                    (const etf_timings *[]){&times[0].timings, &times[1].timings},
                                    diff->evidence.unit == ETF_OF_PROCESSES,
                                    diff->evidence.level / (double)(diff->labels.count + 1));
  for (size_t side = 0; side < 2; side++) {
    free(times[side].samples.items);
    free(times[side].timings.items);
  }
  return ok && ETF_APPEND(diff->phases, change);
}

// One more than MAX_KINDS if there are too many.
static size_t find_kinds(etf_report *const sides[2], kind kinds[MAX_KINDS + 1]) {
  size_t count = 0;
  for (size_t side = 0; side < 2; side++)
    for (size_t i = 0; i < sides[side]->generations.count && count <= MAX_KINDS; i++) {
      const etf_generation *one = &sides[side]->generations.items[i];
      size_t known = 0;
      while (known < count && !is_of(kinds[known], sides[side], one))
        known++;
      if (known == count)
        kinds[count++] = (kind){group_of(sides[side], one), one->prompt_tokens, one->steps};
    }
  return count;
}

bool etf_diff_phases(etf_diff *diff, etf_report *const sides[2], uint32_t *const pair_of_group[2]) {
  kind kinds[MAX_KINDS + 1];
  const bool has_both = sides[0]->generations.count && sides[1]->generations.count;
  const size_t count = has_both ? find_kinds(sides, kinds) : 0;
  for (size_t i = 0; i < count; i++)
    if ((kinds[i].prompt_tokens && !add_phase(diff, sides, kinds[i], false)) ||
        (kinds[i].steps && !add_phase(diff, sides, kinds[i], true)))
      return false;
  bool stand_for_runs = count > 0;
  for (etf_change *phase = diff->phases.items; phase != ETF_END_OF(diff->phases); phase++) {
    phase->most_percent = count > MAX_KINDS ? INFINITY : phase->most_percent;
    stand_for_runs &= etf_is_judged(phase) || diff->evidence.unit == ETF_OF_PROCESSES;
  }
  for (size_t side = 0; stand_for_runs && side < 2; side++)
    for (const etf_run_row *run = sides[side]->runs.items; run != ETF_END_OF(sides[side]->runs);
         run++)
      diff->labels.items[pair_of_group[side][run->label_index]].is_of_generations |=
          run->position != ETF_ABSENT;
  return true;
}
