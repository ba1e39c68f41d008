// Thousands are set apart by commas in any locale.
#include "base/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

etf_words etf_word_count(uint64_t count, const char *noun) {
  char digits[21];
  etf_words words;
  size_t used = 0;
  const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
  for (int i = 0; i < length; i++) {
    if (i && (length - i) % 3 == 0)
      words.text[used++] = ',';
    words.text[used++] = digits[i];
  }
  snprintf(words.text + used, sizeof words.text - used, "%s%s%s", *noun ? " " : "", noun,
           *noun && count != 1 ? "s" : "");
  return words;
}

// Three digits, in the first unit that needs no more. The smallest unit has no fractions.
etf_words etf_word_scaled(double value, double step, const char *const *units) {
  size_t unit = 0;
  for (; units[unit + 1] && fabs(value) >= 999.5; unit++)
    value /= step;
  const int decimals = !unit || fabs(value) >= 99.95 ? 0 : 1 + (fabs(value) < 9.995);
  etf_words words;
  snprintf(words.text, sizeof words.text, "%.*f%s", decimals, value, units[unit]);
  return words;
}

etf_words etf_word_decibels(double snr_db) {
  etf_words words = snr_db > 0 ? (etf_words){"exact"} : (etf_words){"lost"};
  if (isfinite(snr_db))
    snprintf(words.text, sizeof words.text, "%.1f dB", snr_db);
  return words;
}
