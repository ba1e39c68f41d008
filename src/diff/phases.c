// Generations are matched by their method, and must have the same numbers of tokens.
#include "diff/steps.h"

#include "diff/verdicts.h"

#include <stdlib.h>

static etf_text method_of(const etf_report *report, const etf_generation *generation) {
  return report->labels.items[generation->group].group.method;
}

typedef struct phase_times {
  etf_samples samples;
  etf_timings timings;
} phase_times;

// `like` is a generation of the first side.
static bool collect(etf_report *const sides[2], size_t side, const etf_generation *like,
                    bool is_decode, phase_times *times) {
  for (size_t i = 0; i < sides[side]->generations.count; i++) {
    const etf_generation *one = &sides[side]->generations.items[i];
    const double us = is_decode ? one->step_us : one->first_token_us;
    if (!one->has_detail && one->prompt_tokens == like->prompt_tokens &&
        one->steps == like->steps &&
        etf_text_same(method_of(sides[side], one), method_of(sides[0], like)) &&
        !(ETF_APPEND(times->samples, us) &&
          ETF_APPEND(times->timings, (etf_timing){us, one->recording})))
      return false;
  }
  return true;
}

static bool add_phase(etf_diff *diff, etf_report *const sides[2], const etf_generation *like,
                      bool is_decode) {
  const etf_text method = method_of(sides[0], like);
  phase_times times[2] = {0};
  bool ok = collect(sides, 0, like, is_decode, &times[0]) &&
            collect(sides, 1, like, is_decode, &times[1]);
  if (ok && times[0].samples.count && times[1].samples.count) {
    etf_change change = {
        .group = {ETF_ABSENT, sides[0]->labels.items[like->group].group.label, method},
        .group_title = method,
        .cluster = ETF_ABSENT,
        .phase = is_decode ? "decode" : "prefill",
        .before_calls = (double)times[0].samples.count,
        .after_calls = (double)times[1].samples.count};
    etf_judge_change(&change, &times[0].samples, &times[1].samples, ETF_SIGNIFICANCE);
    const double level = diff->evidence.level / (double)(diff->labels.count + 1);
    ok = etf_judge_recordings(
             &change, (const etf_timings *[]){&times[0].timings, &times[1].timings}, true, level) &&
         ETF_APPEND(diff->phases, change);
    for (size_t i = 0; i < diff->labels.count; i++)
      diff->labels.items[i].is_of_generations |=
          etf_text_same(diff->labels.items[i].group.method, method);
  }
  for (size_t side = 0; side < 2; side++) {
    free(times[side].samples.items);
    free(times[side].timings.items);
  }
  return ok;
}

bool etf_diff_phases(etf_diff *diff, etf_report *const sides[2]) {
  enum { MAX_METHODS = 64 }; // Each walks all generations.
  etf_dictionary methods = {0};
  bool ok = true;
  for (size_t i = 0, count = 0; ok && i < sides[0]->generations.count && count < MAX_METHODS; i++) {
    const etf_generation *like = &sides[0]->generations.items[i];
    const uint32_t number = etf_dictionary_add(&methods, method_of(sides[0], like));
    ok = number != ETF_NONE;
    if (number != count)
      continue;
    count++;
    ok =
        add_phase(diff, sides, like, false) && (!like->steps || add_phase(diff, sides, like, true));
  }
  etf_dictionary_free(&methods);
  return ok;
}
