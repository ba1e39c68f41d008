// The overhead budget. If detail makes a run 50% slower, a budget of 2% allows it in one run of 25.
#include "record/latency.h"

#include <etfast/control.h>

enum {
  EARLY_WINDOWS = 6, // Enough runs with detail for a table, and for `etfast diff` to judge.
  SHORTEST_WINDOW = 2,
  LONGEST_WINDOW = 100000
};

// The estimate falls at once and rises slowly. So it stays near the undisturbed runs, and a run
// that stalled or took a heavy branch does not pass for the cost of detail.
static float follow_fastest(float estimate, float sample) {
  if (estimate == 0 || sample < estimate)
    return sample;
  return estimate + ETF_MIN(sample - estimate, estimate) / 4;
}

static void weigh_run(etf_recorder *recorder) {
  etf_detail_sampler *sampler = &recorder->sampler;
  sampler->is_weighing = false;
  const uint64_t ticks = recorder->block ? etf_open_run_ticks(recorder) : 0;
  if (!ticks)
    return;
  const uint32_t size_bytes = (uint32_t)sizeof *recorder->block + recorder->block->records_bytes;
  etf_detail_turn *turn = sampler->turns;
  const bool has_detail = recorder->sampled;
  turn->ticks[has_detail] = follow_fastest(turn->ticks[has_detail], (float)ticks);
  turn->bytes[has_detail] = (float)size_bytes;
  sampler->logged_bytes += size_bytes;
}

// Detail also fills the log, and the program waits between its runs while that grows or is drained.
static double cost_of_detail_ticks(const etf_recorder *recorder, const etf_detail_turn *turn) {
  const etf_detail_sampler *sampler = &recorder->sampler;
  const double upkeep_ticks =
      (double)sampler->upkeep_ns * (double)recorder->log->facts.tick_hz / 1e9;
  const double within_run = turn->ticks[1] - turn->ticks[0],
               more_bytes = turn->bytes[1] - turn->bytes[0];
  return ETF_MAX(within_run, 0) +
         ETF_MAX(more_bytes, 0) * upkeep_ticks / (double)sampler->logged_bytes;
}

static uint32_t affordable_length(const etf_recorder *recorder, const etf_detail_turn *turn) {
  if (turn->windows < EARLY_WINDOWS || turn->ticks[0] == 0)
    return SHORTEST_WINDOW;
  const double runs =
      cost_of_detail_ticks(recorder, turn) / (recorder->sampler.overhead * turn->ticks[0]);
  if (runs >= (double)LONGEST_WINDOW)
    return LONGEST_WINDOW;
  const uint32_t whole_runs = (uint32_t)runs + ((uint32_t)runs < runs);
  return ETF_MAX(whole_runs, SHORTEST_WINDOW);
}

static uint32_t window_length(etf_recorder *recorder, etf_detail_turn *turn) {
  recorder->sampler.is_weighing = true;
  // A window and its mirror have one length.
  if (turn->position || turn->windows % 2)
    return turn->length;
  turn->length = affordable_length(recorder, turn);
  // A ring must always hold one whole window, or it could be left with no operators.
  if (recorder->keep_last)
    turn->length = ETF_MIN(turn->length, (recorder->keep_last - 1) / 2 + 1);
  return turn->length;
}

etf_status etf_set_overhead(etf_recorder *recorder, double percent) {
  static const etf_budget_hooks hooks = {window_length, weigh_run};
  if (!recorder->log || !(percent > 0))
    return ETF_ERROR_ARGUMENT;
  etf_set_profile_every(recorder, 0);
  recorder->sampler.budget = &hooks;
  recorder->sampler.overhead = percent / 100;
  return ETF_OK;
}
