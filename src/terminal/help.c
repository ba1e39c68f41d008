// --help, with the common options first; and what a mistyped word may have meant.
#include "terminal/help.h"

#include "format/bytes.h"

#include <stdio.h>
#include <string.h>

static const char *const headings[ETF_TOPIC_COUNT] = {
    [ETF_TOPIC_COMMON] = "options",
    [ETF_TOPIC_INPUTS] = "methods and inputs",
    [ETF_TOPIC_RUNNING] = "how it runs",
    [ETF_TOPIC_RECORDING] = "what is recorded",
    [ETF_TOPIC_LONG_RECORDINGS] = "long recordings and crashes",
    [ETF_TOPIC_TENSORS] = "logging tensors",
    [ETF_TOPIC_REPORT] = "how the report looks",
    [ETF_TOPIC_WORK] = "flops and bytes, compared with the machine's peak",
    [ETF_TOPIC_SELECTION] = "choosing runs"};

const etf_option *etf_command_option(const etf_command *command, size_t index) {
  for (size_t i = 0; i < ETF_COUNT_OF(command->groups); i++)
    for (const etf_option *option = command->groups[i].options; option && option->flag; option++)
      if (index-- == 0)
        return option;
  return NULL;
}

bool etf_is_output_option(const etf_option *option) {
  return strcmp(option->flag, "--output") == 0;
}

enum { HELP_COLUMNS = 80, FLAG_COLUMNS = 26 };

// The cursor stands at `indent`, and so does each further line.
static void show_wrapped(const char *words, size_t indent) {
  for (size_t used = indent; *(words += strspn(words, " "));) {
    const size_t length = strcspn(words, " ");
    if (used > indent && used + 1 + length > HELP_COLUMNS) {
      printf("\n%*s", (int)indent, "");
      used = indent;
    }
    used += (size_t)printf("%s%.*s", used > indent ? " " : "", (int)length, words);
    words += length;
  }
  putchar('\n');
}

static void show_topic(const etf_command *command, etf_topic topic) {
  bool has_heading = false;
  const etf_option *option;
  for (size_t i = 0; (option = etf_command_option(command, i)); i++) {
    if (option->topic != topic)
      continue;
    if (!has_heading)
      printf("\n%s:\n", headings[topic]);
    has_heading = true;
    const int width = printf("  %s%s %s", etf_is_output_option(option) ? "-o, " : "", option->flag,
                             option->value_name ? option->value_name : "");
    const bool is_too_wide = width + 2 > FLAG_COLUMNS;
    printf("%s%*s", is_too_wide ? "\n" : "", FLAG_COLUMNS - (is_too_wide ? 0 : width), "");
    show_wrapped(option->help, FLAG_COLUMNS);
  }
}

void etf_command_show_help(const etf_command *command) {
  for (; command; command = command->other_form) {
    printf("%s\n\nusage: etfast %s [options] %s\n\n", command->summary, command->name,
           command->operands);
    show_wrapped(command->details ? command->details : "", 0);
    for (int topic = 0; topic < ETF_TOPIC_COUNT; topic++)
      show_topic(command, (etf_topic)topic);
    if (command->examples)
      printf("\nexamples:\n%s", command->examples);
    printf("%s", command->other_form ? "\n" : "");
  }
}

enum { MAX_GUESSED_BYTES = 32 };

// Letters to add, drop, replace or swap.
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t edits[MAX_GUESSED_BYTES + 1][MAX_GUESSED_BYTES + 1];
  for (size_t i = 0; i <= a_length; i++)
    for (size_t k = 0; k <= b_length; k++) {
      if (!i || !k) {
        edits[i][k] = i + k;
        continue;
      }
      const size_t replaced = edits[i - 1][k - 1] + (a[i - 1] != b[k - 1]);
      edits[i][k] = ETF_MIN(replaced, ETF_MIN(edits[i - 1][k], edits[i][k - 1]) + 1);
      if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
        edits[i][k] = ETF_MIN(edits[i][k], edits[i - 2][k - 2] + 1);
    }
  return edits[a_length][b_length];
}

void etf_guess_offer(etf_guess *guess, const char *name) {
  const size_t dashes = ETF_MIN(strspn(guess->word, "-"), guess->length);
  const char *word = guess->word + dashes, *bare = name + strspn(name, "-");
  const size_t length = guess->length - dashes;
  if (length < 2 || length > MAX_GUESSED_BYTES || strlen(bare) > MAX_GUESSED_BYTES)
    return;
  const size_t most_edits = length < 6 ? 1 : 2;
  size_t edits = edits_between(word, length, bare, strlen(bare));
  // An abbreviation is the last resort.
  if (edits > most_edits && strncmp(word, bare, length) != 0)
    return;
  edits = ETF_MIN(edits, most_edits + 1);
  if (!guess->name || edits < guess->edits) {
    guess->name = name;
    guess->edits = edits;
  }
}
