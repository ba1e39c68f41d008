// Notes are never cut, so a result with many of them may still be longer than a screen.
#include "cli/screen.h"

#include "base/escape.h"
#include "format/bytes.h"
#include "render/views.h"

#include <stdlib.h>

enum { SCREEN_LINES = 30, FEWEST_ROWS = 2 };

static const char plain_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";

void etf_next_add_word(etf_next_command *next, const char *word) {
  const char *quote = !*word || word[strspn(word, plain_characters)] ? "'" : "";
  etf_print(&next->words, quote);
  for (size_t length; *word; word += length + (word[length] != '\0')) {
    length = strcspn(word, "'");
    etf_print_text(&next->words, (etf_text){word, length});
    etf_print(&next->words, word[length] ? "'\\''" : "");
  }
  etf_print_bytes(&next->words, quote, strlen(quote) + 1);
}

void etf_next_add_path(etf_next_command *next, const char *path) {
  etf_print(&next->words, *path == '-' && path[1] ? "./" : "");
  etf_next_add_word(next, path);
}

void etf_next_add_option(etf_next_command *next, const etf_given_option *given) {
  etf_next_add_word(next, given->option->flag);
  if (given->option->value_name)
    etf_next_add_word(next, given->text);
}

void etf_next_repeat(etf_next_command *next, const char *name, const etf_arguments *arguments) {
  etf_next_add_word(next, name);
  for (size_t i = 0; i < arguments->operand_count; i++)
    etf_next_add_path(next, arguments->operands[i]);
  for (size_t i = 0; i < arguments->given_count; i++)
    etf_next_add_option(next, &arguments->given[i]);
}

// A backslash continues the line, also within a word that has no quotes.
static void print_next(etf_printer *out, etf_text words) {
  const size_t room = ETF_SCREEN_COLUMNS - strlen(" \\");
  etf_print(out, "\n");
  etf_print_heading(out, "next");
  etf_print(out, "etfast");
  size_t used = ETF_HEADING_COLUMNS + strlen("etfast");
  for (size_t at = 0; at < words.size_bytes; at += strlen(words.data + at) + 1) {
    etf_text word = etf_text_of(words.data + at);
    const bool can_be_cut =
        !strchr(word.data, '\'') && word.size_bytes > room - ETF_HEADING_COLUMNS;
    // A flag stays on the line of its value.
    const size_t after = at + word.size_bytes + 1;
    const bool has_value =
        *word.data == '-' && after < words.size_bytes && words.data[after] != '-';
    const size_t needed = word.size_bytes + (has_value ? 1 + strlen(words.data + after) : 0);
    if (used + 1 + needed > room && (!can_be_cut || used + 1 >= room)) {
      etf_printf(out, " \\\n%*s", ETF_HEADING_COLUMNS - 1, "");
      used = ETF_HEADING_COLUMNS - 1;
    }
    etf_print(out, " ");
    for (used++; can_be_cut && used + word.size_bytes > room; used = 0) {
      etf_printf(out, "%.*s\\\n", (int)(room - used), word.data);
      word = etf_text_from(word, room - used);
    }
    etf_print_bytes(out, word.data, word.size_bytes);
    used += word.size_bytes;
  }
  etf_print(out, "\n");
}

static size_t count_lines(etf_text text) {
  size_t count = 0;
  for (size_t i = 0; i < text.size_bytes; i++)
    count += text.data[i] == '\n';
  return count;
}

void etf_print_screen(etf_printer *out, etf_screen_view *view, const void *result,
                      etf_next_command *next) {
  etf_printer screen = {.columns = out->columns ? out->columns : ETF_SCREEN_COLUMNS,
                        .wordiness = ETF_BRIEF,
                        .colour = out->colour};
  uint64_t top = ETF_SCREEN_TABLE_ROWS;
  do {
    screen.bytes.count = 0;
    view(&screen, result, top);
    if (next->words.bytes.count)
      print_next(&screen, etf_printed(&next->words));
  } while (count_lines(etf_printed(&screen)) > SCREEN_LINES && --top >= FEWEST_ROWS);
  etf_print_bytes(out, screen.bytes.items, screen.bytes.count);
  etf_print_release(&screen, out);
  etf_print_release(&next->words, out);
}
