// What a language model's runs say: tokens a second, and how a token's cost grows with position.
#ifndef ETF_REPORT_TOKENS_H
#define ETF_REPORT_TOKENS_H

#include "report/summary.h"

// One whole generation.
typedef struct etf_generation {
  uint32_t group; // Of its last run.
  uint32_t recording, prompt_tokens, steps;
  // Without detail and with it; NaN if it has no such runs. A prompt has detail if any of its runs
  // has, and the second is a mean over the steps of that kind.
  double first_token_us[2], step_us[2];
} etf_generation;

// A language model's generations: each is a prompt's runs, and then a run for each further token.
typedef struct etf_llm {
  etf_group group; // Of its decoding.
  etf_text title;
  int64_t generations;
  double prompt_tokens, decode_steps; // Medians over those.
  double first_token_us, prefill_tokens_per_s, decode_tokens_per_s;
  bool prefill_is_traced, decode_is_traced; // The figures hold what a tracer cost.
  double early_position, late_position, early_us, late_us;
  bool growth_is_judged;
} etf_llm;

#endif
