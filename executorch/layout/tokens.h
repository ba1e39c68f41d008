// Just enough of C++ to find declarations in a header.
#ifndef ETF_LAYOUT_TOKENS_H
#define ETF_LAYOUT_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

// A word, a number, a string, a whole preprocessor line, or one other character.
typedef struct etf_token {
  const char *text;
  size_t size_bytes; // 0 at the end.
} etf_token;

// Moves `*at` past the token, and past any comments before it. The text ends with a zero.
etf_token etf_take_token(const char **at);

// Whether it is one of the words, which spaces keep apart.
bool etf_token_in(etf_token token, const char *words);

bool etf_token_is_word(etf_token token);

#endif
