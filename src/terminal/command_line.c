// getopt_long over a command's option tables. Options may stand anywhere, as "--flag value" or
// "--flag=value".
#include "terminal/command_line.h"

#include "format/bytes.h"
#include "os/command.h"
#include "terminal/file_guard.h"
#include "terminal/help.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What getopt_long returns. An option's code is FIRST_OPTION plus its place in the table.
enum { OPERAND = 1, FIRST_OPTION = 256 };
enum { MAX_OPTIONS = 64 };

typedef struct option_table {
  const etf_option *options[MAX_OPTIONS + 1];
  struct option for_getopt[MAX_OPTIONS + 1];
  int output_index;
} option_table;

static void build_table(const etf_command *command, option_table *table) {
  const etf_option *option;
  for (int i = 0; (option = table->options[i] = etf_command_option(command, (size_t)i)); i++) {
    if (etf_is_output_option(option))
      table->output_index = i;
    table->for_getopt[i] = (struct option){option->flag + strlen("--"),
                                           option->value_name ? required_argument : no_argument,
                                           NULL, FIRST_OPTION + i};
  }
}

__attribute__((noreturn)) static void refuse_flag(const etf_command *command, const char *word,
                                                  size_t length) {
  etf_guess guess = {word, length};
  const etf_option *option;
  for (size_t i = 0; (option = etf_command_option(command, i)); i++)
    etf_guess_offer(&guess, option->flag);
  etf_guess_offer(&guess, "--help");
  if (guess.name)
    etf_die("%s has no option %.*s; did you mean %s?", command->name, (int)length, word,
            guess.name);
  etf_die("%s has no option %.*s; see `etfast %s --help`", command->name, (int)length, word,
          command->name);
}

// `word` is where getopt_long found `code`. It takes abbreviations too, and we do not: the next
// release's flags would break them.
static const etf_option *option_for(const etf_command *command, const option_table *table, int code,
                                    const char *word) {
  const int length = (int)strcspn(word, "=");
  if (code == 'o')
    return table->options[table->output_index];
  const char *name = code < FIRST_OPTION ? NULL : table->for_getopt[code - FIRST_OPTION].name;
  if (!name || strlen("--") + strlen(name) != (size_t)length)
    refuse_flag(command, word, (size_t)length);
  return table->options[code - FIRST_OPTION];
}

static void add_given(etf_arguments *arguments, const etf_option *option, const char *text) {
  size_t i = 0;
  while (i < arguments->given_count &&
         (arguments->given[i].option != option || option->type->repeats))
    i++;
  arguments->given[i] = (etf_given_option){option, text};
  arguments->given_count = ETF_MAX(arguments->given_count, i + 1);
}

static const etf_option *take_option(const etf_command *command, const option_table *table,
                                     int code, char *const *word, etf_arguments *arguments) {
  const bool failed = code == '?' || code == ':';
  const etf_option *option = option_for(command, table, failed ? optopt : code, *word);
  if (!option->value_name && failed)
    etf_die("%s takes no value", option->flag);
  if (!option->value_name) {
    add_given(arguments, option, "1");
    return option;
  }
  if (failed || (optarg == word[1] && strncmp(optarg, "--", 2) == 0))
    etf_die("%s needs a value: %s %s", option->flag, option->flag, option->value_name);
  add_given(arguments, option, strncmp(*word, "-o=", 3) == 0 ? optarg + 1 : optarg);
  return option;
}

// False if help or the version was asked for, and shown.
static bool parse(const etf_command *command, int count, char **words, etf_arguments *arguments) {
  option_table table = {0};
  build_table(command, &table);
  // '-' keeps the words in order, whatever the environment says; ':' keeps getopt_long quiet.
  const char *short_options = command->ends_at_operand ? "+:o:" : "-:o:";
  for (const etf_option *last = NULL;;) {
    char *const *word = &words[optind];
    const int code = getopt_long(count, words, short_options, table.for_getopt, NULL);
    if (code == -1)
      break;
    if (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0) {
      etf_command_show_help(command);
      return false;
    }
    if (strcmp(*word, "--version") == 0) {
      puts("etfast " ETF_VERSION);
      return false;
    }
    if (code != OPERAND)
      last = take_option(command, &table, code, word, arguments);
    else if (last && last->type->takes_operands)
      add_given(arguments, last, optarg);
    else
      arguments->operands[arguments->operand_count++] = optarg;
  }
  while (optind < count)
    arguments->operands[arguments->operand_count++] = words[optind++];
  if (arguments->operand_count < command->min_operands ||
      (command->max_operands && arguments->operand_count > command->max_operands))
    etf_die("usage: etfast %s [options] %s; see `etfast %s --help`", command->name,
            command->operands, command->name);
  return true;
}

static void fill_flags(const etf_option_group *group, const etf_arguments *arguments, char *flags) {
  etf_error error;
  for (const etf_option *option = group->options; option && option->flag; option++)
    for (size_t i = 0; i < arguments->given_count; i++)
      if (arguments->given[i].option == option)
        etf_require(etf_option_set(option, arguments->given[i].text, flags + group->offset, &error),
                    &error);
}

static void release_flags(const etf_option_group *group, char *flags) {
  for (const etf_option *option = group->options; option && option->flag; option++)
    if (option->type->release)
      option->type->release(flags + group->offset + option->offset);
}

int etf_command_main(const etf_command *command, int count, char **words) {
  etf_arguments arguments = {(const char **)calloc((size_t)count, sizeof(char *)),
                             calloc((size_t)count, sizeof(etf_given_option)), 0, 0};
  char *flags = malloc(command->flags_bytes);
  if (!arguments.operands || !arguments.given || !flags)
    etf_die("out of memory");
  etf_command_prepare_streams();
  memcpy(flags, command->defaults, command->flags_bytes);
  int status = ETF_EXIT_OK;
  if (parse(command, count, words, &arguments)) {
    for (size_t i = 0; i < ETF_COUNT_OF(command->groups); i++)
      fill_flags(&command->groups[i], &arguments, flags);
    etf_guard_arguments(command, &arguments);
    status = command->run(flags, &arguments);
  }
  for (size_t i = 0; i < ETF_COUNT_OF(command->groups); i++)
    release_flags(&command->groups[i], flags);
  free(flags);
  free((void *)arguments.operands);
  free(arguments.given);
  return status;
}
