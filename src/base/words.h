// Quantities as people read them, for a "%s". Each lasts to the end of its expression.
#ifndef ETF_BASE_WORDS_H
#define ETF_BASE_WORDS_H

#include <stdint.h>

typedef struct etf_words {
  char text[64];
} etf_words;

etf_words etf_word_count(uint64_t count, const char *noun);
etf_words etf_word_scaled(double value, double step, const char *const *units);

etf_words etf_word_decibels(double snr_db);

// "31.5 dB"; or "exact", and "lost" where only noise is left.
#define ETF_IN_DECIBELS(snr_db) (etf_word_decibels(snr_db).text)

// "2,320", and "2,320 runs".
#define ETF_GROUPED(count) ETF_COUNTED(count, "")
#define ETF_COUNTED(count, noun) (etf_word_count((uint64_t)(count), noun).text)

#define ETF_SCALED(value, step, ...)                                                               \
  (etf_word_scaled(value, step, (const char *[]){__VA_ARGS__, 0}).text)
#define ETF_TIME(us) ETF_SCALED(1000 * (us), 1000, " ns", " us", " ms", " s")
#define ETF_SIZED(size_bytes) ETF_SCALED((double)(size_bytes), 1024, " B", " KiB", " MiB", " GiB")

// The format for a rate: "184", or "0.184".
#define ETF_RATE_FORMAT(rate) ((rate) >= 99.95 ? "%.0f" : "%#.3g")

#endif
