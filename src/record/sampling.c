// A fixed stride would fall into step with a model that does other work on every second call. So
// the run with detail is drawn at random within each window, which keeps the count exact.
#include "record/sampling.h"

#include "record/hash.h"
#include "record/names.h"

static const uint32_t GOLDEN_RATIO = UINT32_C(0x9e3779b9);

// Moves the group's turn to the front. A new group replaces the least recently used one.
static etf_detail_turn *turn_of(etf_detail_turn *turns, uint32_t hash) {
  const uint32_t group = hash | !hash;
  size_t at = 0;
  while (at + 1 < ETF_DETAIL_TURNS && turns[at].group && turns[at].group != group)
    at++;
  if (turns[at].group != group) {
    etf_zero(&turns[at], sizeof *turns);
    turns[at].group = group;
  }
  if (at) {
    etf_detail_turn found;
    etf_copy(&found, &turns[at], sizeof found);
    for (; at; at--)
      etf_copy(&turns[at], &turns[at - 1], sizeof *turns);
    etf_copy(turns, &found, sizeof found);
  }
  return turns;
}

// The seed is fixed, so a program gets the same choice each time. The first number is 0, which
// gives a group's first run detail.
static uint32_t random_number(uint32_t index) {
  uint32_t bits = index;
  for (int round = 0; round < 3; round++) {
    bits *= GOLDEN_RATIO;
    bits ^= bits >> 15;
  }
  return bits;
}

// Every second window mirrors the one before it. The two runs with detail are then an odd and an
// even one, so work that alternates is shared out exactly.
static void begin_window(etf_detail_turn *turn, uint32_t length) {
  const bool is_mirrored = turn->windows % 2;
  turn->chosen = is_mirrored ? length - 1 - turn->chosen : random_number(turn->windows) % length;
  turn->windows++;
}

bool etf_advance_turn(etf_detail_turn *turn, uint32_t every) {
  if (!turn->position)
    begin_window(turn, every);
  const bool has_detail = turn->position == turn->chosen;
  turn->position = turn->position + 1 < every ? turn->position + 1 : 0;
  return has_detail;
}

#if ETF_HAS_OS
// A thousand prompt lengths must not each start with detail, so new shapes share their method's
// windows. The more shapes have windows of their own, the more runs it takes to get them.
static etf_detail_turn *turn_of_shapes(etf_recorder *recorder, uint32_t method) {
  enum { SHAPES_A_STEP = 4 };
  etf_detail_turn *turns = recorder->sampler.turns;
  const uint32_t shapes = (method ^ recorder->host.shapes_hash) * GOLDEN_RATIO + 1;
  if (turn_of(turns, shapes)->windows)
    return turns;
  const uint32_t pooled_runs = turns->pooled++;
  etf_detail_turn *of_method = turn_of(turns, method);
  if (pooled_runs < of_method->pooled / SHAPES_A_STEP)
    return of_method;
  of_method->pooled++;
  return turn_of(turns, shapes);
}
#endif

static etf_detail_turn *turn_of_run(etf_recorder *recorder, const char *name) {
  // By its text, since a label has another id in each log.
  const char *text = recorder->label ? etf_name_at(recorder->log, recorder->label)->text : name;
  size_t length = 0;
  while (text && text[length])
    length++;
  const uint32_t label = etf_hash(text, length, 0);
#if ETF_HAS_OS
  if (recorder->host.run_tag_bytes)
    return turn_of_shapes(recorder, label ^ recorder->host.method_hash ^ recorder->host.model_hash);
  return turn_of(recorder->sampler.turns, label);
#else
  return turn_of(recorder->sampler.turns, label + recorder->method * GOLDEN_RATIO);
#endif
}

bool etf_take_turn(etf_recorder *recorder, const char *name) {
#if ETF_HAS_OS
  if (recorder->host.detail_choice != ETF_DETAIL_SAMPLED)
    return recorder->host.detail_choice == ETF_DETAIL_ALWAYS;
  if (recorder->sampler.budget) {
    etf_detail_turn *turn = turn_of_run(recorder, name);
    return etf_advance_turn(turn, recorder->sampler.budget->window_length(recorder, turn));
  }
#endif
  const uint32_t every = recorder->sampler.every;
  return every < 2 || etf_advance_turn(turn_of_run(recorder, name), every);
}
