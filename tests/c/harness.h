// A small test harness. Each test runs in a process and a folder of its own, so that a crash is one
// failure and a leak has an owner.
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <etfast/etfast.h>
#include <etfast/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ETF_BEGIN_DECLS

void test_register(const char *name, void (*run)(void));
__attribute__((noreturn)) void test_fail(const char *file, int line, const char *claim,
                                         long long found, long long expected);

#define TEST(name)                                                                                 \
  static void name(void);                                                                          \
  __attribute__((constructor)) static void register_##name(void) {                                 \
    test_register(#name, name);                                                                    \
  }                                                                                                \
  static void name(void)

#define CHECK(claim) ((claim) ? (void)0 : test_fail(__FILE__, __LINE__, #claim, 0, 1))
#define CHECK_EQ(found, expected)                                                                  \
  test_check_equal(__FILE__, __LINE__, #found " == " #expected, (long long)(found),                \
                   (long long)(expected))
#define CHECK_OK(status) CHECK_EQ(status, ETF_OK)

static inline void test_check_equal(const char *file, int line, const char *claim, long long found,
                                    long long expected) {
  if (found != expected)
    test_fail(file, line, claim, found, expected);
}

// A clock that tests set.
extern uint64_t fake_ticks;
uint64_t fake_clock(void);

// Seeded, and the same on every platform.
uint32_t random_below(uint32_t limit);

// A host recorder on the fake clock; 0 for no limit.
void open_on_fake_clock(etf_recorder *recorder, size_t limit_bytes);

// One run of `spans` spans named "op", 10 ticks each, and its Method::execute.
void record_run(etf_recorder *recorder, uint32_t spans);

// The same, with the bundled input's index as the run's serial number.
void record_numbered_run(etf_recorder *recorder, int32_t number, uint32_t spans);

// A stream into memory that fails from its `fail_at`th write on, unless that is 0.
typedef struct collected {
  uint8_t *data;
  size_t size_bytes, writes, fail_at;
} collected;
etf_stream collect_into(collected *bytes);

// These open a dump, which the harness closes with the next one. With ETFAST_TEST_DUMPS set, it is
// also saved in that folder, for FlatBuffers' own verifier.
const etf_trace *read_dump(const void *dump, size_t size_bytes);
const etf_trace *read_files(const char *path);
// Also checks that streaming, writing to memory and converting the raw log give the same bytes.
const etf_trace *dump_of(etf_recorder *recorder);

etf_block block_at(const etf_trace *trace, size_t index);
etf_event event_at(const etf_trace *trace, size_t block, size_t index);
bool text_is(etf_text text, const char *expected);
#define INFO(trace) (*etf_trace_describe(trace))

ETF_END_DECLS

#endif
