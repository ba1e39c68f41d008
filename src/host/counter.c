// Each block maps the counter along the line between two (counter, clock) pairs: one from its
// start, one from its end. That follows NTP's slewing, so a delegate's clock readings stay inside
// our spans. Where the line disagrees with the rate seen so far, as across a suspend, that rate is
// used instead.
#include "host/counter.h"

#include <etfast/host.h>

#if ETF_HAS_COUNTER && defined(__x86_64__)
#include <cpuid.h>
#endif

#define NANOSECOND_HZ UINT64_C(1000000000)

void etf_set_clock(etf_recorder *recorder, etf_clock clock, uint64_t tick_hz, etf_clock_mode mode) {
  etf_detail_host *host = &recorder->host;
  host->next_clock = clock ? clock : etf_monotonic_ns;
  host->next_tick_hz = clock ? tick_hz : NANOSECOND_HZ;
  host->counter_allowed = mode == ETF_CLOCK_AUTO;
  host->clock_changed = true;
}

void etf_set_ordered_clock(etf_recorder *recorder, bool is_ordered) {
  etf_next_settings(recorder)->ordered = is_ordered;
}

bool etf_uses_counter(const etf_recorder *recorder) {
  return recorder->counter;
}

#if ETF_HAS_COUNTER

enum {
  PROBE_NS = 10000,
  PROBE_STEPS = 4,
  PAIR_TRIES = 4,
  CLOCK_GRAIN_NS = 50,
  MAX_READS_A_STEP = 10000
};
static const double MAX_SLEW = 0.001; // NTP moves a clock by at most 500 ppm either way.
static const double SCALE_ONE = 4294967296.0;

static bool counter_is_invariant(void) {
#ifdef __x86_64__
  etf_tsc_verdict verdict = etf_system_judge_tsc();
  if (verdict != ETF_TSC_UNKNOWN)
    return verdict == ETF_TSC_STEADY;
  enum { POWER_LEAF = 7, INVARIANT_TSC = 1 << 8 };
  unsigned eax, ebx, ecx, edx;
  return __get_cpuid(0x80000000 + POWER_LEAF, &eax, &ebx, &ecx, &edx) && (edx & INVARIANT_TSC);
#else
  return true; // The architecture requires it of cntvct_el0.
#endif
}

// Some counters count fast but advance in steps, and a reading is then a step behind at most.
static uint64_t counter_step(void) {
  uint64_t smallest = UINT64_MAX;
  for (int i = 0; i < PAIR_TRIES; i++) {
    uint64_t first = etf_detail_read_counter(), next = first;
    for (int reads = 0; next == first && reads < MAX_READS_A_STEP; reads++)
      next = etf_detail_read_counter();
    smallest = ETF_MIN(smallest, next - first);
  }
  return smallest;
}

// An interrupt between the readings spoils a pair, so a wide one is tried again.
static etf_detail_clock_pair read_pair(etf_clock clock, uint64_t good_error_counts) {
  etf_detail_clock_pair best = {0, 0, UINT64_MAX};
  for (int i = 0; i < PAIR_TRIES && best.error_counts > good_error_counts; i++) {
    uint64_t before = etf_detail_read_counter(), ticks = clock();
    uint64_t half = (etf_detail_read_counter() - before) / 2;
    if (half + 1 < best.error_counts)
      best = (etf_detail_clock_pair){before + half, ticks, half + 1};
  }
  return best;
}

// Whether one offset from the system's clock explains every reading of `clock`.
static bool follows_system_clock(etf_clock clock) {
  int64_t lowest = INT64_MIN, highest = INT64_MAX;
  for (int step = 0; step < PROBE_STEPS; step++) {
    uint64_t before = etf_monotonic_ns(), ticks = clock(), after = etf_monotonic_ns();
    lowest = ETF_MAX(lowest, (int64_t)(ticks - after));
    highest = ETF_MIN(highest, (int64_t)(ticks - before));
    // Longer than the readings took, so that a clock that stands still cannot pass.
    uint64_t wait_ns = PROBE_NS / PROBE_STEPS + 2 * ETF_MIN(after - before, PROBE_NS);
    while (etf_monotonic_ns() - after < wait_ns) {
    }
  }
  return lowest <= highest;
}

static double error_ticks(const etf_detail_host *host, etf_detail_clock_pair a,
                          etf_detail_clock_pair b) {
  return (double)(a.error_counts + b.error_counts + host->step_counts) * host->rate_ticks /
             host->rate_counts +
         (double)CLOCK_GRAIN_NS;
}

// Checks the clock, and takes a first rate from the time that the check took.
static bool start_counter(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  host->step_counts = counter_step();
  etf_detail_clock_pair first = read_pair(recorder->clock, 0);
  if (!follows_system_clock(recorder->clock))
    return false;
  host->pair = read_pair(recorder->clock, 0);
  if (host->pair.count <= first.count || host->pair.ticks <= first.ticks)
    return false;
  host->rate_counts = (double)(host->pair.count - first.count);
  host->rate_ticks = (double)(host->pair.ticks - first.ticks);
  host->rate_error_ticks = error_ticks(host, first, host->pair);
  host->good_error_counts = 2 * host->pair.error_counts + host->step_counts;
  return true;
}

static uint64_t scale_of(double ticks, double counts) {
  return (uint64_t)(ticks / counts * SCALE_ONE);
}

void etf_counter_sync(etf_recorder *recorder, bool closing) {
  etf_detail_host *host = &recorder->host;
  etf_block_record *block = recorder->block;
  // With nothing new in the block, a second dump must equal the first.
  bool refit = block && block->scale && block->records_bytes != host->synced_bytes;
  if (!recorder->counter || !(refit || closing))
    return;
  // A clock that was swapped may not be called any more: it could be a scripted one.
  if (host->clock_changed)
    return;
  etf_detail_clock_pair pair = read_pair(recorder->clock, host->good_error_counts);
  double counts = (double)(int64_t)(pair.count - host->pair.count);
  double ticks = (double)(int64_t)(pair.ticks - host->pair.ticks);
  double expected = counts * host->rate_ticks / host->rate_counts,
         error = error_ticks(host, host->pair, pair);
  double rate_error = MAX_SLEW + host->rate_error_ticks / host->rate_ticks;
  bool agrees = counts >= 0 && __builtin_fabs(ticks - expected) <= expected * rate_error + error;
  if (refit) {
    // Over a short block, the two pairs say less than the known rate does.
    if (agrees && ticks * rate_error > error && counts > 0)
      block->scale = scale_of(ticks, counts);
    host->synced_bytes = block->records_bytes;
  }
  if (!closing)
    return;
  host->pair = pair;
  host->clock_changed = !agrees;
  if (agrees) {
    host->rate_counts += counts;
    host->rate_ticks += ticks;
    // The pairs in between cancel out; the first and the last remain.
    host->rate_error_ticks = host->first_error_ticks + error;
  }
}

static void choose_counter(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  recorder->counter = host->counter_allowed && host->next_tick_hz == NANOSECOND_HZ &&
                      !recorder->clock_lacks && counter_is_invariant() && start_counter(recorder);
  host->first_error_ticks = host->rate_error_ticks;
}

static etf_block_mapping map_block(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  recorder->base = host->pair.count;
  host->synced_bytes = 0;
  return (etf_block_mapping){host->pair.ticks, scale_of(host->rate_ticks, host->rate_counts)};
}

#else

void etf_counter_sync(etf_recorder *recorder, bool closing) {
  (void)recorder;
  (void)closing;
}

static void choose_counter(etf_recorder *recorder) {
  recorder->counter = false;
}

static etf_block_mapping map_block(etf_recorder *recorder) {
  (void)recorder;
  return (etf_block_mapping){0, 0};
}

#endif

etf_block_mapping etf_counter_prepare(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  etf_log_facts *facts = &recorder->log->facts;
  // A dump has one rate. With blocks at two, it has none that is right.
  bool has_earlier_blocks = facts->block_count || (host->drain && host->has_begun);
  facts->tick_hz =
      !has_earlier_blocks || facts->tick_hz == host->next_tick_hz ? host->next_tick_hz : 0;
  host->has_begun = true;
  if (host->clock_changed) {
    bool had_counter = recorder->counter, same_clock = recorder->clock == host->next_clock;
    recorder->clock = host->next_clock;

    host->clock_changed = false;
    choose_counter(recorder);
    if (!same_clock || had_counter != recorder->counter)
      etf_log_new_token(recorder);
  }
  return recorder->counter ? map_block(recorder) : (etf_block_mapping){0, 0};
}
