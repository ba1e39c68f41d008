// Numbers as people type them.
#include "harness.h"

#include "base/numbers.h"

TEST(sizes_durations_and_rates_take_their_units) {
  uint64_t whole;
  double hertz;
  CHECK(etf_parse_bytes("1.5K", &whole) && whole == 1536);
  CHECK(etf_parse_bytes("2 mb", &whole) && whole == 2000000);
  CHECK(etf_parse_duration_ns(".25ms", &whole) && whole == 250000);
  CHECK(etf_parse_duration_ns("1e-3s", &whole) && whole == 1000000);
  CHECK(etf_parse_duration_ns("3.µs", &whole) && whole == 3000);
  CHECK(etf_parse_hertz("25E+6", &hertz) && hertz == 25e6);
  CHECK(etf_parse_count("18446744073709551615", &whole) && whole == UINT64_MAX);
  CHECK(etf_parse_count("010", &whole) && whole == 10);
}

TEST(what_only_libc_would_take_is_no_number) {
  static const char *const texts[] = {"",    " 1", "+1", "-1",    "0x10", "inf",
                                      "nan", ".",  "1e", "1e999", "1,5",  "18446744073709551616"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    uint64_t whole;
    CHECK(!etf_parse_count(texts[i], &whole) && !etf_parse_bytes(texts[i], &whole));
  }
}
