// The raw counter, and clocks that are not the system's.
#include "harness.h"

#include "os/system.h"

#include <time.h>

static etf_recorder recorder;
static uint64_t offset_ns;

static uint64_t offset_clock(void) {
  return etf_monotonic_ns() - offset_ns;
}
static uint64_t half_speed_clock(void) {
  return etf_monotonic_ns() / 2;
}
static uint64_t counting_clock(void) {
  return fake_ticks += 25;
}

static void sleep_ms(long ms) {
  nanosleep(&(struct timespec){0, ms * 1000000}, NULL);
}

static void open_on(etf_clock clock) {
  CHECK_OK(etf_recorder_open(
      &recorder, &(etf_host_config){.recorder = {.clock = clock, .tick_hz = 1000000000}}));
}

// Readings of the clock just outside and just inside a span bound it whatever the scheduler does.
static void check_span_around_sleep(long ms) {
  etf_run_begin(&recorder, "Execute");
  uint64_t before = offset_clock();
  etf_span span = etf_span_begin(&recorder, "sleep");
  uint64_t inside = offset_clock();
  sleep_ms(ms);
  uint64_t still_inside = offset_clock();
  etf_span_end(&recorder, span);
  uint64_t after = offset_clock(), slack = (uint64_t)ms * 1000000 / 2000;
  const etf_trace *trace = dump_of(&recorder);
  const etf_event event = event_at(trace, INFO(trace).block_count - 1, 0);
  CHECK(event.start_ticks + slack >= before && event.start_ticks <= inside + slack);
  CHECK(event.end_ticks + slack >= still_inside && event.end_ticks <= after + slack);
}

TEST(on_the_counter_a_span_around_a_sleep_is_right_to_a_thousandth) {
  offset_ns = etf_monotonic_ns();
  open_on(offset_clock);
  check_span_around_sleep(100);
  CHECK_EQ(etf_uses_counter(&recorder), ETF_HAS_COUNTER);
  check_span_around_sleep(50);
  etf_recorder_close(&recorder);
}

// To us, a suspend is the counter going on while the clock stands.
TEST(on_the_counter_a_suspend_between_runs_stretches_neither) {
  open_on(offset_clock);
  check_span_around_sleep(50);
  const etf_event before = event_at(dump_of(&recorder), 0, 0);
  etf_run_end(&recorder);
  sleep_ms(200);
  offset_ns += 200000000;
  check_span_around_sleep(50);
  CHECK_EQ(etf_uses_counter(&recorder), ETF_HAS_COUNTER);
  CHECK_EQ(event_at(dump_of(&recorder), 0, 0).end_ticks, before.end_ticks);
  etf_recorder_close(&recorder);
}

TEST(other_clocks_are_called_and_never_mapped) {
  const etf_clock clocks[] = {fake_clock, counting_clock, half_speed_clock};
  for (size_t i = 0; i < 3; i++) {
    open_on(clocks[i]);
    record_run(&recorder, 1);
    CHECK(!etf_uses_counter(&recorder));
    etf_recorder_close(&recorder);
  }
}

TEST(on_the_counter_children_stay_inside_parents_even_when_empty) {
  CHECK_OK(etf_recorder_open(&recorder, NULL));
  for (int run = 0; run < 200; run++) {
    etf_run_begin(&recorder, "Execute");
    for (int i = 0; i < 50; i++) {
      etf_span outer = etf_span_begin(&recorder, "outer");
      etf_span_end(&recorder, etf_span_begin(&recorder, "inner"));
      etf_span_end(&recorder, outer);
    }
  }
  const etf_trace *trace = dump_of(&recorder);
  for (size_t i = 0; i < (size_t)200 * 50; i++) {
    const etf_event inner = event_at(trace, i / 50, i % 50 * 2),
                    outer = event_at(trace, i / 50, i % 50 * 2 + 1);
    CHECK(outer.start_ticks <= inner.start_ticks && inner.start_ticks <= inner.end_ticks &&
          inner.end_ticks <= outer.end_ticks);
  }
  etf_recorder_close(&recorder);
}

TEST(a_clock_of_any_width_gives_right_durations_across_its_wraps) {
  static uint8_t memory[8192];
  for (uint32_t bits = 8; bits <= 56; bits += 8) {
    const uint64_t period = UINT64_C(1) << bits;
    CHECK_OK(etf_recorder_init(&recorder, &(etf_config){.memory = memory,
                                                        .size_bytes = sizeof memory,
                                                        .clock = fake_clock,
                                                        .clock_bits = bits}));
    fake_ticks = period - 16;
    etf_run_begin(&recorder, "Execute");
    for (int i = 0; i < 10; i++) {
      etf_span span = etf_span_begin(&recorder, "op");
      fake_ticks = (fake_ticks + period / 3) % period;
      etf_span_end(&recorder, span);
    }
    etf_run_end(&recorder);
    const etf_trace *trace = dump_of(&recorder);
    for (size_t i = 0; i <= 10; i++)
      CHECK_EQ(event_at(trace, 0, i).end_ticks - event_at(trace, 0, i).start_ticks,
               (i < 10 ? 1 : 10) * (period / 3));
  }
}

TEST(blocks_at_two_rates_leave_the_rate_unknown_until_a_reset) {
  CHECK_OK(etf_recorder_open(&recorder, NULL));
  record_run(&recorder, 1);
  etf_set_clock(&recorder, fake_clock, 1000, ETF_CLOCK_EXACT);
  record_run(&recorder, 1);
  record_run(&recorder, 1);
  CHECK_EQ(block_at(dump_of(&recorder), 0).tick_hz, 0);
  etf_recorder_reset(&recorder);
  record_run(&recorder, 1);
  CHECK_EQ(block_at(dump_of(&recorder), 0).tick_hz, 1000);
  etf_recorder_close(&recorder);
}
