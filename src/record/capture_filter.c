// Levels and filters for logged values.
#include "record/capture_filter.h"

#include "record/log.h"
#include "record/names.h"

static bool ends_pattern(char c) {
  return c == '\0' || c == '|';
}

// Only the last * is ever retried, which needs no recursion.
static bool matches_one(const char *pattern, const char *text) {
  const char *after_star = NULL, *retry = NULL;
  while (*text) {
    if (*pattern == '*') {
      after_star = ++pattern;
      retry = text;
    } else if (!ends_pattern(*pattern) && (*pattern == '?' || *pattern == *text)) {
      pattern++;
      text++;
    } else if (after_star) {
      pattern = after_star;
      text = ++retry;
    } else {
      return false;
    }
  }
  while (*pattern == '*')
    pattern++;
  return ends_pattern(*pattern);
}

// Reports name operators as the model does, "aten::add.out", while spans have no namespace.
static const char *without_namespace(const char *pattern) {
  for (const char *c = pattern; !ends_pattern(*c); c++)
    if (c[0] == ':' && c[1] == ':')
      return c + 2;
  return pattern;
}

static bool matches_any(const char *patterns, const char *text) {
  while (!matches_one(patterns, text) && !matches_one(without_namespace(patterns), text)) {
    while (!ends_pattern(*patterns))
      patterns++;
    if (!*patterns++)
      return false;
  }
  return true;
}

static const char *without_kernel_prefix(const char *name) {
  size_t i = 0;
  for (; ETF_KERNEL_PREFIX[i]; i++)
    if (name[i] != ETF_KERNEL_PREFIX[i])
      return name;
  return name + i;
}

bool etf_capture_matches_operator(const etf_recorder *recorder, const char *name, int32_t id) {
  char digits[sizeof "4294967295"];
  if (!name && id != ETF_NO_ID) {
    char *digit = digits + sizeof digits;
    *--digit = '\0';
    uint32_t rest = (uint32_t)id;
    do
      *--digit = (char)('0' + rest % 10);
    while (rest /= 10);
    name = digit;
  } else if (!name) {
    name = recorder->last_name ? etf_name_at(recorder->log, recorder->last_name)->text : "";
  }
  const char *patterns = etf_name_at(recorder->log, recorder->now.operator_pattern)->text;
  return matches_any(patterns, name) || matches_any(patterns, without_kernel_prefix(name));
}

etf_status etf_set_capture_filter(etf_recorder *recorder, const etf_capture_filter *filter) {
  static const etf_capture_filter everything;
  if (!filter)
    filter = &everything;
  if ((filter->end_instruction && filter->end_instruction <= filter->first_instruction) ||
      (filter->end_run && filter->end_run <= filter->first_run))
    return ETF_ERROR_ARGUMENT;
  etf_detail_settings *next = etf_next_settings(recorder);
  etf_status status = etf_names_keep(recorder, filter->operators, &next->operator_pattern);
  if (status != ETF_OK)
    return status;
  next->runs_before = recorder->run_index;
  next->first_instruction = filter->first_instruction;
  next->end_instruction = filter->end_instruction;
  next->first_run = filter->first_run;
  next->end_run = filter->end_run;
  return ETF_OK;
}

void etf_set_delegate_filter(etf_recorder *recorder, etf_delegate_filter filter, void *context) {
  recorder->delegate_filter = filter;
  recorder->delegate_filter_context = context;
}

void etf_set_debug_level(etf_recorder *recorder, etf_debug_level level) {
  etf_next_settings(recorder)->debug_level = (uint8_t)level;
}
