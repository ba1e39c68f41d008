// A generation is a chain of runs, each of which starts at the position where the last one ended.
#include "report/steps.h"

#include "format/bytes.h"
#include "read/trace.h"

#include <stdlib.h>

// With fewer positions than this, the quarters would lie too close to tell anything.
enum { MIN_POSITIONS = 8 };

// Arrays of two are by kind: without detail, and with it.
typedef struct tally {
  etf_samples prompt_tokens, steps, first_token_us[2], prefill_rates[2], step_us[2];
  etf_samples quarter_us[2][2], quarter_positions[2];
  uint32_t first_position, last_position;
  bool failed;
} tally;

static void add(tally *sums, etf_samples *to, double value) {
  sums->failed |= !ETF_APPEND(*to, value);
}

static bool is_prefill(const etf_run_row *run) {
  return run->tokens.phase ? run->tokens.phase == ETF_PHASE_PREFILL : run->tokens.count > 1;
}

static bool goes_on(const etf_run_row *last, const etf_run_row *next) {
  return next->tokens.count && next->recording == last->recording &&
         next->tokens.position == last->tokens.position + last->tokens.count &&
         etf_text_same(next->group.label, last->group.label) &&
         (is_prefill(last) || !is_prefill(next));
}

static void add_prompt(tally *sums, const etf_run_row *first, const etf_run_row *end) {
  double tokens = 0, time_us = 0;
  bool has_detail = false;
  for (const etf_run_row *run = first; run != end; run++) {
    tokens += run->tokens.count;
    time_us += run->latency_us;
    has_detail |= run->has_detail;
  }
  if (first == end || !(time_us > 0))
    return;
  add(sums, &sums->prompt_tokens, tokens);
  add(sums, &sums->first_token_us[has_detail], time_us);
  add(sums, &sums->prefill_rates[has_detail], 1e6 * tokens / time_us);
}

static etf_generation generation_of(const etf_run_row *first, const etf_run_row *end) {
  etf_generation whole = {
      .group = end[-1].label_index, .recording = first->recording, .first_token_us = {NAN, NAN}};
  double prompt_us = 0, steps[2] = {0, 0};
  bool has_detail = false;
  for (const etf_run_row *run = first; run != end; run++) {
    if (is_prefill(run)) {
      whole.prompt_tokens += run->tokens.count;
      prompt_us += run->latency_us;
      has_detail |= run->has_detail;
    } else {
      whole.steps++;
      steps[run->has_detail]++;
      whole.step_us[run->has_detail] += run->latency_us;
    }
  }
  whole.first_token_us[has_detail] = prompt_us;
  whole.step_us[0] /= steps[0];
  whole.step_us[1] /= steps[1];
  return whole;
}

static void add_generation(tally *by_group, etf_run_row *first, etf_run_row *end) {
  etf_run_row *decode = first;
  while (decode != end && is_prefill(decode))
    decode++;
  // One run after another could be chance.
  if (!first->tokens.phase && end - decode < 2)
    return;
  const uint32_t group = (decode == end ? first : decode)->label_index;
  tally *sums = &by_group[group];
  // etfast starts each prompt at 0, so a ring or --skip has cut this one.
  if (!first->tokens.phase || !first->tokens.position)
    add_prompt(sums, first, decode);
  add(sums, &sums->steps, (double)(end - decode));
  for (etf_run_row *run = first; run != end; run++) {
    run->position = run->tokens.position;
    if (run < decode || run->label_index != group)
      continue;
    add(sums, &sums->step_us[run->has_detail], run->latency_us);
    sums->first_position = ETF_MIN(sums->first_position, run->tokens.position);
    sums->last_position = ETF_MAX(sums->last_position, run->tokens.position);
  }
}

static void find_quarter(tally *sums, etf_run_row *run) {
  if (run->position == ETF_ABSENT || is_prefill(run) ||
      sums->last_position < (uint64_t)sums->first_position + MIN_POSITIONS - 1)
    return;
  const uint32_t quarter = (sums->last_position - sums->first_position) / 4;
  if (run->position > sums->first_position + quarter &&
      run->position < sums->last_position - quarter)
    return;
  run->quarter = run->position > sums->first_position + quarter;
  add(sums, &sums->quarter_us[run->has_detail][run->quarter], run->latency_us);
  add(sums, &sums->quarter_positions[run->quarter], (double)run->position);
}

static double median(etf_samples *samples) {
  return etf_distribution_of(samples).p50;
}

// Each figure comes from runs without detail, if there are any.
static etf_llm sum_up(tally *sums, const etf_summary *group) {
  const bool prefill_kind = !sums->first_token_us[0].count, decode_kind = !sums->step_us[0].count;
  const bool quarter_kind = !sums->quarter_us[0][0].count || !sums->quarter_us[0][1].count;
  const bool delegate_is_traced = group->identity.has_delegates && !group->latency.is_untraced;
  return (etf_llm){.group = group->group,
                   .title = group->title,
                   .generations = (int64_t)sums->steps.count,
                   .prompt_tokens = median(&sums->prompt_tokens),
                   .decode_steps = median(&sums->steps),
                   .first_token_us = median(&sums->first_token_us[prefill_kind]),
                   .prefill_tokens_per_s = median(&sums->prefill_rates[prefill_kind]),
                   .decode_tokens_per_s =
                       1e6 / etf_distribution_of(&sums->step_us[decode_kind]).mean,
                   .prefill_is_traced = prefill_kind || delegate_is_traced,
                   .decode_is_traced = decode_kind || delegate_is_traced,
                   .early_position = median(&sums->quarter_positions[0]),
                   .late_position = median(&sums->quarter_positions[1]),
                   .early_us = median(&sums->quarter_us[quarter_kind][0]),
                   .late_us = median(&sums->quarter_us[quarter_kind][1]),
                   .growth_is_judged = sums->quarter_us[1][0].count >= ETF_MIN_COMPARED_RUNS &&
                                       sums->quarter_us[1][1].count >= ETF_MIN_COMPARED_RUNS};
}

static void free_tally(tally *sums) {
  free(sums->prompt_tokens.items);
  free(sums->steps.items);
  for (size_t i = 0; i < 2; i++) {
    const etf_samples all[] = {sums->first_token_us[i], sums->prefill_rates[i],
                               sums->step_us[i],        sums->quarter_us[i][0],
                               sums->quarter_us[i][1],  sums->quarter_positions[i]};
    for (size_t k = 0; k < ETF_COUNT_OF(all); k++)
      free(all[k].items);
  }
}

bool etf_find_generations(etf_report *report) {
  const size_t group_count = report->labels.count;
  tally *by_group = calloc(group_count + 1, sizeof *by_group);
  if (!by_group)
    return false;
  for (size_t i = 0; i < group_count; i++)
    by_group[i].first_position = UINT32_MAX;
  etf_run_row *runs = report->runs.items;
  // The runs that a latency threshold has left say nothing of a rate.
  const bool has_every_speed = !report->trace->info.losses.fast_runs;
  bool ok = true;
  for (size_t first = 0, end = 1; has_every_speed && first < report->runs.count; first = end++) {
    if (!runs[first].tokens.count)
      continue;
    while (end < report->runs.count && goes_on(&runs[end - 1], &runs[end]))
      end++;
    add_generation(by_group, &runs[first], &runs[end]);
    // A program's later prompts may go on from where its last answer ended.
    const bool is_whole =
        !runs[first].tokens.position || (!runs[first].tokens.phase && is_prefill(&runs[first]));
    if (is_whole && runs[first].position != ETF_ABSENT)
      ok = ok && ETF_APPEND(report->generations, generation_of(&runs[first], &runs[end]));
  }
  for (size_t i = 0; i < report->runs.count; i++)
    find_quarter(&by_group[runs[i].label_index], &runs[i]);
  for (size_t i = 0; i < group_count; i++) {
    ok = ok && !by_group[i].failed &&
         (!by_group[i].steps.count ||
          ETF_APPEND(report->llms, sum_up(&by_group[i], &report->labels.items[i])));
    free_tally(&by_group[i]);
  }
  free(by_group);
  return ok;
}
