// Options may stand anywhere, as "--flag value" or "--flag=value".
#include "cli/command_line.h"

#include "base/numbers.h"
#include "format/bytes.h"
#include "render/escape.h"

#include <stdarg.h>
#include <stdlib.h>

static void say(const char *format, va_list arguments) {
  char message[2048];
  vsnprintf(message, sizeof message, format, arguments);
  etf_printer out = {.file = stderr};
  etf_print(&out, "etfast: ");
  etf_print_text(&out, etf_text_of(message));
  etf_print(&out, "\n");
  etf_print_flush(&out);
  free(out.bytes.items);
}

void etf_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
}

void etf_die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
  exit(ETF_EXIT_BAD_INPUT);
}

void etf_require(etf_status status, const etf_error *error) {
  if (status != ETF_OK)
    etf_die("%s", error->message);
}

static void show_help(const etf_command *command) {
  printf("%s\n\nusage: etfast %s [options] %s\n\n%s\n\noptions:\n", command->summary, command->name,
         command->operands, command->details);
  for (size_t list = 0; list < ETF_COUNT_OF(command->options); list++)
    for (const etf_option *option = command->options[list]; option && option->flag; option++) {
      int width = printf("  %s%s %s", strcmp(option->flag, "--output") == 0 ? "-o, " : "",
                         option->flag, option->value_name ? option->value_name : "");
      printf("%*s%s\n", width < 30 ? 31 - width : 1, "", option->help);
    }
  printf("\nexamples:\n%s", command->examples);
}

static const etf_option *find_option(const etf_command *command, etf_text flag) {
  if (etf_text_is(flag, "-o"))
    flag = etf_text_of("--output");
  for (size_t list = 0; list < ETF_COUNT_OF(command->options); list++)
    for (const etf_option *option = command->options[list]; option && option->flag; option++)
      if (etf_text_is(flag, option->flag))
        return option;
  etf_die("%s has no option %.*s; see `etfast %s --help`", command->name, (int)flag.size_bytes,
          flag.data, command->name);
}

// Returns how many words it took.
static int take_option(const etf_command *command, etf_arguments *arguments, const char *word,
                       const char *next) {
  size_t length = strcspn(word, "=");
  const etf_option *option = find_option(command, (etf_text){word, length});
  const char *attached = word[length] ? word + length + 1 : NULL;
  if (!option->value_name && attached)
    etf_die("%s takes no value", option->flag);
  if (option->value_name && !attached && (!next || strncmp(next, "--", 2) == 0))
    etf_die("%s needs a value: %s %s", option->flag, option->flag, option->value_name);
  arguments->given[arguments->given_count++] =
      (etf_given_option){option->flag, !option->value_name ? "1"
                                       : attached          ? attached
                                                           : next};
  return option->value_name && !attached ? 2 : 1;
}

// False if help or the version was asked for, and shown.
static bool parse(const etf_command *command, int count, char **words, etf_arguments *arguments) {
  bool options_ended = false;
  for (int i = 0; i < count;) {
    const char *word = words[i];
    if (options_ended || word[0] != '-' || !word[1]) {
      arguments->operands[arguments->operand_count++] = words[i++];
      options_ended |= command->ends_at_operand;
    } else if (strcmp(word, "--") == 0) {
      options_ended = true;
      i++;
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
      show_help(command);
      return false;
    } else if (strcmp(word, "--version") == 0) {
      puts("etfast " ETF_VERSION);
      return false;
    } else {
      i += take_option(command, arguments, word, i + 1 < count ? words[i + 1] : NULL);
    }
  }
  if (arguments->operand_count < command->min_operands ||
      (command->max_operands && arguments->operand_count > command->max_operands))
    etf_die("usage: etfast %s [options] %s; see `etfast %s --help`", command->name,
            command->operands, command->name);
  return true;
}

int etf_command_main(const etf_command *command, int count, char **words) {
  etf_arguments arguments = {(const char **)calloc((size_t)count + 1, sizeof(char *)),
                             calloc((size_t)count + 1, sizeof(etf_given_option)), 0, 0};
  if (!arguments.operands || !arguments.given)
    etf_die("out of memory");
  int status = parse(command, count, words, &arguments) ? command->run(&arguments) : ETF_EXIT_OK;
  free((void *)arguments.operands);
  free(arguments.given);
  return status;
}

const char *etf_argument(const etf_arguments *arguments, const char *flag) {
  for (size_t i = arguments->given_count; i--;)
    if (strcmp(arguments->given[i].flag, flag) == 0)
      return arguments->given[i].value;
  return NULL;
}

uint64_t etf_count_argument(const etf_arguments *arguments, const char *flag, uint64_t otherwise) {
  const char *text = etf_argument(arguments, flag);
  if (text && !etf_parse_count(text, &otherwise))
    etf_die("%s takes a whole number, not '%s'", flag, text);
  return otherwise;
}

double etf_number_argument(const etf_arguments *arguments, const char *flag, const char *unit,
                           double otherwise) {
  const char *text = etf_argument(arguments, flag), *rest;
  if (text && (!etf_parse_number(text, &otherwise, &rest) || (*rest && strcmp(rest, unit) != 0)))
    etf_die("%s takes a number such as 2.5, not '%s'", flag, text);
  return otherwise;
}

int etf_choice_argument(const etf_arguments *arguments, const char *flag, const char *choices) {
  const char *text = etf_argument(arguments, flag), *choice = choices;
  for (int index = 0; text; index++) {
    size_t length = strcspn(choice, "|");
    if (etf_text_is((etf_text){choice, length}, text))
      return index;
    if (!choice[length])
      etf_die("%s takes %s, not '%s'", flag, choices, text);
    choice += length + 1;
  }
  return 0;
}

static const char *value_of(const void *arguments, const etf_option *option) {
  return etf_argument(arguments, option->flag);
}

void etf_recording_arguments(const etf_arguments *arguments, etf_recording *recording) {
  etf_error error;
  etf_require(etf_recording_parse(recording, value_of, arguments, &error), &error);
}
