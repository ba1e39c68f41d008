// The profiling levels, and which spans ETF_PROFILE_KERNELS leaves out.
#include <etfast/control.h>

#include "record/log.h"
#include "record/names.h"

typedef uint32_t ETF_MAY_ALIAS word;

typedef union known_text {
  char text[16];
  word words[4];
} known_text;

static const known_text call = {ETF_DETAIL_CALL_NAME}, kernel = {ETF_KERNEL_PREFIX};
_Static_assert((sizeof ETF_KERNEL_PREFIX - 1) % 4 == 0, "a prefix is whole words");

// By words, since names are aligned and padded with zeros.
ETF_INLINE bool starts_with(const etf_name_entry *name, const known_text *known, size_t length) {
  const word *words = (const word *)(const void *)name->text;
  bool is_equal = name->length >= length;
  for (size_t i = 0; is_equal && 4 * i < length; i++)
    is_equal = words[i] == known->words[i];
  return is_equal;
}

// Spans end from the inside out, so a kernel's own is the last to end before its call.
static bool is_call_around_kernel(etf_recorder *recorder, uint32_t name, uint32_t instruction,
                                  uint32_t start) {
  etf_detail_ended_span *last = &recorder->last_ended;
  const bool holds_kernel =
      last->is_kernel && last->instruction == instruction && (int32_t)(last->start - start) >= 0;
  const etf_name_entry *entry = etf_name_at(recorder->log, name);
  last->instruction = instruction;
  last->start = start;
  last->is_kernel = name && starts_with(entry, &kernel, sizeof ETF_KERNEL_PREFIX - 1);
  return holds_kernel && name && starts_with(entry, &call, sizeof ETF_DETAIL_CALL_NAME - 1);
}

void etf_set_profiling_level(etf_recorder *recorder, etf_profiling_level level) {
  etf_detail_settings *next = etf_next_settings(recorder);
  next->method_only = level == ETF_PROFILE_METHOD_ONLY;
  next->leaves_out = level == ETF_PROFILE_KERNELS ? is_call_around_kernel : NULL;
}

#if ETF_HAS_OS
void etf_detail_lose_call(etf_recorder *recorder) {
  etf_log_lose(recorder, ETF_LOSS(bad_calls), ETF_ERROR_ARGUMENT);
}
#else
uint32_t etf_kind_of_name(const etf_name_entry *name);
uint32_t etf_kind_of_name(const etf_name_entry *name) {
  if (starts_with(name, &kernel, sizeof ETF_KERNEL_PREFIX - 1))
    return ETF_DETAIL_KERNEL_KIND;
  return starts_with(name, &call, sizeof ETF_DETAIL_CALL_NAME - 1) ? ETF_DETAIL_CALL_KIND : 0;
}
#endif
