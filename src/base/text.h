// Small operations on etf_text, and UTF-8.
#ifndef ETF_BASE_TEXT_H
#define ETF_BASE_TEXT_H

#include <etfast/reader.h>

#include <string.h>

static inline etf_text etf_text_of(const char *text) {
  return (etf_text){text, text ? strlen(text) : 0};
}

static inline bool etf_text_same(etf_text a, etf_text b) {
  // Only an empty text may be null. NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker)
  return a.size_bytes == b.size_bytes && (!a.size_bytes || !memcmp(a.data, b.data, a.size_bytes));
}

static inline bool etf_text_is(etf_text text, const char *word) {
  return etf_text_same(text, etf_text_of(word));
}

static inline bool etf_text_starts_with(etf_text text, const char *prefix) {
  return text.data && text.size_bytes >= strlen(prefix) &&
         memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline bool etf_text_has_at(etf_text text, size_t offset, const char *mark) {
  return text.size_bytes >= offset + strlen(mark) &&
         memcmp(text.data + offset, mark, strlen(mark)) == 0;
}

// For "%.*s".
#define ETF_SHOW(text) (int)(text).size_bytes, ((text).data ? (text).data : "")

bool etf_text_holds(etf_text text, const char *word);

static inline etf_text etf_text_from(etf_text text, size_t offset) {
  return (etf_text){offset ? text.data + offset : text.data, text.size_bytes - offset};
}

// Orders bytewise, as strcmp does.
int etf_text_compare(etf_text a, etf_text b);

#define ETF_NOT_UTF8 UINT32_MAX

// Takes one character off the front of a text that is not empty; or one byte, if it is invalid.
uint32_t etf_text_take_character(etf_text *text);

bool etf_text_is_utf8(etf_text text);

#endif
