// The types that options of many commands have.
#include "options/option.h"

#include "base/array.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/text.h"

#include <stdlib.h>

// A variable turns a switch off with "0".
static etf_status parse_switch(const char *text, void *field) {
  *(bool *)field = strcmp(text, "0") != 0;
  return ETF_OK;
}

static etf_status parse_text(const char *text, void *field) {
  *(const char **)field = text;
  return ETF_OK;
}

static etf_status add_path(const char *text, void *field) {
  return ETF_APPEND(*(etf_paths *)field, text) ? ETF_OK : ETF_ERROR_MEMORY;
}

static void free_paths(void *field) {
  free((void *)((etf_paths *)field)->items);
}

static etf_status parse_count(const char *text, void *field) {
  return etf_valid_if(etf_parse_count(text, field));
}

static etf_status parse_optional_count(const char *text, void *field) {
  etf_optional_count *optional = field;
  optional->is_given = true;
  return parse_count(text, &optional->count);
}

static etf_status parse_number(const char *text, void *field) {
  const char *unit;
  return etf_valid_if(etf_parse_number(text, field, &unit) && !*unit);
}

static etf_status parse_percent(const char *text, void *field) {
  const char *unit;
  return etf_valid_if(etf_parse_number(text, field, &unit) && (!*unit || strcmp(unit, "%") == 0));
}

static etf_status parse_duration(const char *text, void *field) {
  return etf_valid_if(etf_parse_duration_ns(text, field));
}

static etf_status parse_rate(const char *text, void *field) {
  return etf_valid_if(etf_parse_hertz(text, field));
}

const etf_option_type etf_switch_type = {.parse = parse_switch};
const etf_option_type etf_text_type = {.parse = parse_text};
const etf_option_type etf_input_file_type = {.parse = parse_text, .file = ETF_FILE_READ};
const etf_option_type etf_output_file_type = {.parse = parse_text, .file = ETF_FILE_WRITTEN};
const etf_option_type etf_input_files_type = {
    .parse = add_path, .release = free_paths, .file = ETF_FILE_READ, .repeats = true};
const etf_option_type etf_input_list_type = {.parse = add_path,
                                             .release = free_paths,
                                             .file = ETF_FILE_READ,
                                             .repeats = true,
                                             .takes_operands = true};
const etf_option_type etf_texts_type = {.parse = add_path, .release = free_paths, .repeats = true};
const etf_option_type etf_duration_type = {"a time with its unit, such as 250us or 1.5ms",
                                           parse_duration};
const etf_option_type etf_count_type = {"a whole number", parse_count};
const etf_option_type etf_optional_count_type = {"a whole number", parse_optional_count};
const etf_option_type etf_number_type = {"a number such as 2.5", parse_number};
const etf_option_type etf_percent_type = {"a number such as 2.5", parse_percent};
const etf_option_type etf_rate_type = {"a rate such as 25000000 or 168MHz", parse_rate};

static etf_status parse_choice(const char *choices, const char *text, int *index) {
  for (*index = 0;; ++*index) {
    size_t length = strcspn(choices, "|");
    if (etf_text_is((etf_text){choices, length}, text))
      return ETF_OK;
    if (!choices[length])
      return ETF_ERROR_ARGUMENT;
    choices += length + 1;
  }
}

etf_status etf_option_set(const etf_option *option, const char *text, void *flags,
                          etf_error *error) {
  const etf_option_type *type = option->type;
  void *field = (char *)flags + option->offset;
  etf_status status =
      type->parse ? type->parse(text, field) : parse_choice(type->wanted, text, field);
  if (status == ETF_ERROR_ARGUMENT)
    return ETF_FAIL(error, status, "%s takes %s, not '%s'", option->flag, type->wanted, text);
  return status == ETF_OK ? ETF_OK : ETF_NO_MEMORY(error);
}
