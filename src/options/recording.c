// Parsing and applying the recording options.
#include "options/recording.h"

#include "base/error.h"
#include "base/numbers.h"
#include "format/log.h"

#include <etfast/control.h>

#include <errno.h>
#include <string.h>

enum {
  PROFILE_EVERY,
  SKIP,
  LABEL,
  KEEP_LAST,
  SLOWER_THAN,
  MEMORY_LIMIT,
  LOG,
  DRAIN,
  DRAIN_FILE_SIZE,
  CAPTURE_OPS,
  CAPTURE_INSTRUCTIONS,
  CAPTURE_RUNS,
  PAL_CLOCK,
  OPTION_COUNT
};

const etf_option etf_recording_options[OPTION_COUNT + 1] = {
    [PROFILE_EVERY] = {"--profile-every", "N",
                       "record operators in each Nth run, and only latency in the others",
                       "ETFAST_PROFILE_EVERY"},
    [SKIP] = {"--skip", "N", "do not record the first N runs", "ETFAST_SKIP"},
    [LABEL] = {"--label", "NAME", "name the runs", "ETFAST_LABEL"},
    [KEEP_LAST] = {"--keep-last", "N",
                   "keep only the last N runs; 'fit' keeps as many as memory holds",
                   "ETFAST_KEEP_LAST"},
    [SLOWER_THAN] = {"--keep-slower-than", "TIME", "keep only runs that took longer, such as 12ms",
                     "ETFAST_KEEP_SLOWER_THAN"},
    [MEMORY_LIMIT] = {"--memory-limit", "SIZE", "the most that the log may take, such as 16M",
                      "ETFAST_MEMORY_LIMIT"},
    [LOG] = {"--log", "FILE", "keep the log in FILE, where it survives a crash (64M by default)",
             "ETFAST_LOG"},
    [DRAIN] = {"--drain", "FILE", "move finished runs to numbered dumps as the recording goes on",
               "ETFAST_DRAIN"},
    [DRAIN_FILE_SIZE] = {"--drain-file-size", "SIZE",
                         "start the next drained dump before this size (default 2G)",
                         "ETFAST_DRAIN_FILE_SIZE"},
    [CAPTURE_OPS] = {"--capture-ops", "PATTERN",
                     "log only these operators' values, such as 'conv*|addmm.out'",
                     "ETFAST_CAPTURE_OPS"},
    [CAPTURE_INSTRUCTIONS] = {"--capture-instructions", "A-B",
                              "log only these instructions' values", "ETFAST_CAPTURE_INSTRUCTIONS"},
    [CAPTURE_RUNS] = {"--capture-runs", "A-B", "log only these runs' values",
                      "ETFAST_CAPTURE_RUNS"},
    [PAL_CLOCK] = {"--pal-clock", NULL,
                   "read the runtime's clock for each span, not the CPU's counter",
                   "ETFAST_PAL_CLOCK"}};

static bool parse_count32(const char *text, uint32_t least, uint32_t *count) {
  uint64_t wide;
  bool valid = etf_parse_count(text, &wide) && wide >= least && wide <= UINT32_MAX;
  *count = (uint32_t)wide;
  return valid;
}

static bool parse_half_open(const char *text, uint32_t *first, uint32_t *end) {
  uint64_t low, last;
  if (!etf_parse_range(&text, &low, &last) || *text || low >= UINT32_MAX)
    return false;
  *first = (uint32_t)low;
  *end = last >= UINT32_MAX ? 0 : (uint32_t)last + 1;
  return true;
}

// Null, or what the text should have been.
static const char *parse_option(etf_recording *to, int option, const char *text) {
  static const char *const range = "a range such as 3, 3-7 or 3-", *const positive =
                                                                       "a whole number from 1 up";
  to->has_filter |= option >= CAPTURE_OPS && option <= CAPTURE_RUNS;
  switch (option) {
  case PROFILE_EVERY:
    return parse_count32(text, 1, &to->profile_every) ? NULL : positive;
  case SKIP:
    return parse_count32(text, 0, &to->skip_runs) ? NULL : "a whole number";
  case KEEP_LAST:
    to->keep_last = ETF_AS_MANY_AS_FIT;
    return strcmp(text, "fit") == 0 || parse_count32(text, 1, &to->keep_last) ? NULL : positive;
  case SLOWER_THAN:
    return etf_parse_duration_ns(text, &to->slower_than_ns)
               ? NULL
               : "a time with its unit, such as 250us or 1.5ms";
  case MEMORY_LIMIT:
    return etf_parse_bytes(text, &to->memory_limit_bytes) && to->memory_limit_bytes >= 1024 &&
                   to->memory_limit_bytes <= ETF_MAX_LOG_BYTES
               ? NULL
               : "a size from 1K to 1G";
  case DRAIN_FILE_SIZE:
    return etf_parse_bytes(text, &to->drain_file_bytes) && to->drain_file_bytes >= 1024
               ? NULL
               : "a size from 1K up";
  case CAPTURE_INSTRUCTIONS:
    return parse_half_open(text, &to->filter.first_instruction, &to->filter.end_instruction)
               ? NULL
               : range;
  case CAPTURE_RUNS:
    return parse_half_open(text, &to->filter.first_run, &to->filter.end_run) ? NULL : range;
  case PAL_CLOCK:
    to->force_pal_clock = strcmp(text, "0") != 0;
    return NULL;
  default:
    *(option == LABEL   ? &to->label
      : option == LOG   ? &to->log_path
      : option == DRAIN ? &to->drain_path
                        : &to->filter.operators) = text;
    return *text ? NULL : "some text";
  }
}

etf_status etf_recording_parse(etf_recording *recording,
                               const char *(*value_of)(const void *context,
                                                       const etf_option *option),
                               const void *context, etf_error *error) {
  for (int i = 0; i < OPTION_COUNT; i++) {
    const char *text = value_of(context, &etf_recording_options[i]),
               *wanted = text ? parse_option(recording, i, text) : NULL;
    if (wanted)
      return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "%s takes %s, not '%s'",
                      etf_recording_options[i].flag, wanted, text);
  }
  if (recording->keep_last && recording->drain_path)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "--drain keeps every run, so it cannot go with --keep-last");
  return ETF_OK;
}

etf_status etf_recording_apply(const etf_recording *recording, etf_recorder *recorder,
                               double tick_hz) {
  etf_set_profile_every(recorder, recording->profile_every);
  etf_set_skip_runs(recorder, recording->skip_runs);
  if (recording->slower_than_ns)
    etf_set_keep_slower_than(recorder,
                             (uint64_t)((double)recording->slower_than_ns * tick_hz / 1e9));
  etf_status status = etf_set_keep_last(recorder, recording->keep_last);
  if (status == ETF_OK)
    status = etf_set_capture_filter(recorder, &recording->filter);
  return status == ETF_OK ? etf_set_label(recorder, recording->label) : status;
}

void etf_recording_explain(const etf_recording *recording, etf_status status, etf_error *error) {
  const char *cause = status == ETF_ERROR_IO ? strerror(errno) : etf_status_message(status);
  const char *log = recording->log_path, *drain = recording->drain_path;
  etf_error_set(error, "cannot start recording%s%s%s%s: %s", log ? " to the log " : "",
                log ? log : "",
                !drain ? ""
                : log  ? " and the numbered dumps of "
                       : " to the numbered dumps of ",
                drain ? drain : "", cause);
}
