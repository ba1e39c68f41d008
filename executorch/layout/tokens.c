// Macros are not expanded, and both sides of an #if are read.
#include "layout/tokens.h"

#include <string.h>

static const char WORD[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static const char *skip_comments(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n");
    if (strncmp(at, "//", 2) == 0)
      at += strcspn(at, "\n");
    else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/"))
      at = strstr(at + 2, "*/") + 2;
    else
      return at;
  }
}

// Up to an `end` that has no backslash before it.
static size_t bytes_through(const char *text, char end) {
  size_t at = 1;
  while (text[at] && text[at] != end && text[at] != '\n')
    at += text[at] == '\\' && text[at + 1] ? 2 : 1;
  return at + (text[at] == end);
}

etf_token etf_take_token(const char **at) {
  const char *text = skip_comments(*at);
  size_t size_bytes = strspn(text, WORD);
  if (*text == '#')
    size_bytes = bytes_through(text, '\n');
  else if (*text == '"' || *text == '\'')
    size_bytes = bytes_through(text, *text);
  else if (*text && !size_bytes)
    size_bytes = 1;
  *at = text + size_bytes;
  return (etf_token){text, size_bytes};
}

bool etf_token_in(etf_token token, const char *words) {
  while (words && *words) {
    const size_t size_bytes = strcspn(words, " ");
    if (size_bytes == token.size_bytes && memcmp(words, token.text, size_bytes) == 0)
      return true;
    words += size_bytes + (words[size_bytes] == ' ');
  }
  return false;
}

bool etf_token_is_word(etf_token token) {
  return token.size_bytes && strchr(WORD, *token.text);
}
