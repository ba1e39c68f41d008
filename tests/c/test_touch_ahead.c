// The thread that takes a fast log's page faults. Only Linux has it.
#include "harness.h"

#ifdef __linux__
#include "os/memory.h"
#include "os/system.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPANS = 2000 };
static etf_recorder recorder;

#define WAIT_WHILE(condition)                                                                      \
  for (int ms = 0; (condition); ms++)                                                              \
  CHECK(usleep(1000) == 0 && ms < 20000)

// Where the scheduler puts the helper is not ours to choose, so the linker sends its question here.
static _Atomic enum { AS_SCHEDULED, WITH_CALLER, ELSEWHERE } helpers_place;
static _Atomic bool helper_has_asked, helper_is_starved;

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_sched_getcpu(void);
int __wrap_sched_getcpu(void) {
  if (helpers_place == AS_SCHEDULED)
    return __real_sched_getcpu();
  if (gettid() == getpid())
    return 0;
  helper_has_asked = true;
  WAIT_WHILE(helper_is_starved);
  return helpers_place != WITH_CALLER;
}
// NOLINTEND(bugprone-reserved-identifier)

// The pace is set by hand, since an emulator or a sanitizer records slowly.
static void record_fast_run(void) {
  recorder.host.paced_cursor = (uint32_t)(recorder.cursor - (uint8_t *)recorder.log);
  recorder.host.grows_fast = true;
  record_run(&recorder, SPANS);
}

static int record_and_count_helped_runs(int runs) {
  int helped = 0;
  while (runs--) {
    record_fast_run();
    helped += recorder.host.toucher != NULL;
  }
  return helped;
}

static bool has_two_processors(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

TEST(a_log_grows_and_moves_under_its_thread_and_loses_nothing) {
  open_on_fake_clock(&recorder, 0);
  CHECK_EQ(record_and_count_helped_runs(30), 0);
  CHECK_EQ(record_and_count_helped_runs(120) > 0, has_two_processors());
  CHECK(recorder.host.touched <= 150 * SPANS * 21);
  CHECK_EQ(INFO(dump_of(&recorder)).event_count, 150 * (SPANS + 1));
  CHECK_OK(etf_recorder_close(&recorder));
}

TEST(no_helper_starts_if_it_is_forbidden_or_of_no_use) {
  enum { FORBIDDEN, RING, SLOW, ONE_PROCESSOR, CASES };
  for (int reason = 0; reason < CASES; reason++) {
    open_on_fake_clock(&recorder, 0);
    etf_set_background_growth(&recorder, reason != FORBIDDEN);
    CHECK_OK(etf_set_keep_last(&recorder, reason == RING ? 1000 : 0));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(reason != ONE_PROCESSOR || sched_setaffinity(0, sizeof one, &one) == 0);
    for (int run = 0; reason == SLOW && run < 60; run++) {
      recorder.host.paced_ns = 0;
      record_run(&recorder, SPANS);
      CHECK(!recorder.host.toucher);
    }
    CHECK(reason == SLOW || record_and_count_helped_runs(60) == 0);
    etf_recorder_close(&recorder);
  }
}

static bool is_resident(uint8_t *page) {
  uint8_t state = 0;
  CHECK(mincore(page, 1, &state) == 0);
  return state & 1;
}

static bool helper_touches_a_page(void) {
  uint8_t *page = etf_pages_map(1);
  helper_has_asked = false;
  etf_toucher *toucher = etf_toucher_start(page, 1);
  CHECK_EQ(toucher != NULL, has_two_processors());
  WAIT_WHILE(toucher && !helper_has_asked);
  if (toucher)
    etf_toucher_stop(toucher);
  return is_resident(page);
}

// Old kernels and emulators do not.
static bool system_populates(void) {
  uint8_t *page = etf_pages_map(1);
  etf_system_populate(page, 1);
  return is_resident(page);
}

TEST(a_helper_takes_no_time_from_its_callers_processor) {
  helpers_place = ELSEWHERE;
  CHECK_EQ(helper_touches_a_page(), has_two_processors() && system_populates());
  helpers_place = WITH_CALLER;
  CHECK(!helper_touches_a_page());
}

TEST(a_caller_that_overtakes_a_starved_helper_does_not_wait_for_it) {
  helpers_place = ELSEWHERE;
  helper_is_starved = true;
  open_on_fake_clock(&recorder, 0);
  for (int run = 0; run < 60 && !recorder.host.toucher; run++)
    record_fast_run();
  WAIT_WHILE(recorder.host.toucher && !helper_has_asked);
  while (recorder.host.touched < recorder.host.toucher_end)
    record_fast_run();
  record_fast_run();
  CHECK_EQ(recorder.host.toucher != NULL, has_two_processors());
  helper_is_starved = false;
  CHECK_OK(etf_recorder_close(&recorder));
}

static void *record_while_cancelled(void *runs) {
  record_fast_run();
  pthread_cancel(pthread_self());
  for (int *run = runs; *run < 150; ++*run) {
    record_fast_run();
    etf_set_background_growth(&recorder, true); // It waits for a helper that has only just begun.
  }
  return NULL;
}

TEST(waiting_for_the_helper_is_no_cancellation_point) {
  open_on_fake_clock(&recorder, 0);
  pthread_t worker;
  int runs = 0;
  CHECK(pthread_create(&worker, NULL, record_while_cancelled, &runs) == 0);
  CHECK(pthread_join(worker, NULL) == 0);
  CHECK_EQ(runs, 150);
  etf_recorder_close(&recorder);
}

TEST(a_child_does_not_wait_for_its_parents_helper) {
  open_on_fake_clock(&recorder, 0);
  int runs = 0;
  for (; runs < 60 && !recorder.host.toucher; runs++)
    record_fast_run();
  const pid_t child = fork();
  if (!child)
    etf_set_background_growth(&recorder, false);
  record_and_count_helped_runs(40);
  CHECK_EQ(INFO(dump_of(&recorder)).event_count, (runs + 40) * (SPANS + 1));
  CHECK_OK(etf_recorder_close(&recorder));
  if (!child)
    _exit(0);
  int status = 1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}
#endif
