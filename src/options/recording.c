// Parsing and applying the recording options.
#include "options/recording.h"

#include "base/error.h"
#include "base/numbers.h"
#include "format/log.h"

#include <etfast/control.h>
#include <etfast/host.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static etf_status parse_count32(const char *text, void *field) {
  uint64_t count;
  if (!etf_parse_count(text, &count) || count > UINT32_MAX)
    return ETF_ERROR_ARGUMENT;
  *(uint32_t *)field = (uint32_t)count;
  return ETF_OK;
}

static etf_status parse_positive(const char *text, void *field) {
  return etf_valid_if(parse_count32(text, field) == ETF_OK && *(uint32_t *)field > 0);
}

static etf_status parse_keep_last(const char *text, void *field) {
  *(uint32_t *)field = ETF_AS_MANY_AS_FIT;
  return strcmp(text, "fit") == 0 ? ETF_OK : parse_positive(text, field);
}

static etf_status parse_overhead(const char *text, void *field) {
  return etf_valid_if(etf_percent_type.parse(text, field) == ETF_OK && *(double *)field > 0);
}

static etf_status parse_name(const char *text, void *field) {
  *(const char **)field = text;
  return etf_valid_if(*text != '\0');
}

static etf_status parse_size(const char *text, void *field) {
  return etf_valid_if(etf_parse_bytes(text, field) && *(uint64_t *)field >= 1024);
}

static etf_status parse_log_size(const char *text, void *field) {
  return etf_valid_if(parse_size(text, field) == ETF_OK && *(uint64_t *)field <= ETF_MAX_LOG_BYTES);
}

static etf_status parse_range(const char *text, void *field) {
  uint64_t first, last;
  if (!etf_parse_range(&text, &first, &last) || *text || first >= UINT32_MAX)
    return ETF_ERROR_ARGUMENT;
  *(etf_capture_range *)field =
      (etf_capture_range){(uint32_t)first, last >= UINT32_MAX ? 0 : (uint32_t)last + 1, true};
  return ETF_OK;
}

// The variable has a line for each.
static etf_status parse_notes(const char *text, void *field) {
  char *notes = field;
  do {
    const size_t length = strcspn(text, "\n"), key = strcspn(text, "="), used = strlen(notes);
    if (!key || key >= length || used + length + 1 >= sizeof((etf_recording *)0)->notes)
      return ETF_ERROR_ARGUMENT;
    memcpy(notes + used, text, length);
    memcpy(notes + used + length, "\n", 2);
    text += length + (text[length] == '\n');
  } while (*text);
  return ETF_OK;
}

static const etf_option_type notes_type = {"KEY=VALUE, with up to 1,000 bytes for all notes",
                                           parse_notes, .repeats = true};
static const etf_option_type count_type = {"a whole number", parse_count32};
static const etf_option_type positive_type = {"a whole number from 1 up", parse_positive};
static const etf_option_type keep_last_type = {"a whole number from 1 up", parse_keep_last};
static const etf_option_type overhead_type = {"a number above 0, such as 2", parse_overhead};
static const etf_option_type name_type = {"some text", parse_name};
static const etf_option_type file_type = {"some text", parse_name, .file = ETF_FILE_WRITTEN};
static const etf_option_type size_type = {"a size from 1K up", parse_size};
static const etf_option_type log_size_type = {"a size from 1K to 1G", parse_log_size};
static const etf_option_type range_type = {"a range such as 3, 3-7 or 3-", parse_range};

#define FIELD(name) offsetof(etf_recording, name)

const etf_option etf_recording_options[] = {
    {"--overhead", "PERCENT", "record operators in as many runs as this overhead allows",
     &overhead_type, FIELD(overhead_percent), "ETFAST_OVERHEAD", .topic = ETF_TOPIC_RECORDING},
    {"--profile-every", "N", "record operators in one run of N, and only latency in the others",
     &positive_type, FIELD(profile_every), "ETFAST_PROFILE_EVERY", .topic = ETF_TOPIC_RECORDING},
    {"--detail", "LEVEL", "all, or kernels: no OPERATOR_CALL around a kernel's own span",
     ETF_CHOICE_TYPE("all|kernels"), FIELD(kernels_only), "ETFAST_DETAIL",
     .topic = ETF_TOPIC_RECORDING},
    {"--skip", "N", "do not record the first N runs", &count_type, FIELD(skip_runs), "ETFAST_SKIP",
     .topic = ETF_TOPIC_RECORDING},
    {"--label", "NAME", "name the runs", &name_type, FIELD(label), "ETFAST_LABEL",
     .topic = ETF_TOPIC_RECORDING},
    {"--note", "KEY=VALUE", "store a note with the recording, such as commit=4f2a; may be repeated",
     &notes_type, FIELD(notes), "ETFAST_NOTE", .topic = ETF_TOPIC_RECORDING},
    {"--keep-last", "N", "keep only the last N runs; 'fit' keeps as many as memory holds",
     &keep_last_type, FIELD(keep_last), "ETFAST_KEEP_LAST", .topic = ETF_TOPIC_LONG_RECORDINGS},
    {"--keep-slower-than", "TIME", "keep only runs that took longer, such as 12ms",
     &etf_duration_type, FIELD(slower_than_ns), "ETFAST_KEEP_SLOWER_THAN",
     .topic = ETF_TOPIC_LONG_RECORDINGS},
    {"--memory-limit", "SIZE", "the most that the log may take, such as 16M", &log_size_type,
     FIELD(memory_limit_bytes), "ETFAST_MEMORY_LIMIT", .topic = ETF_TOPIC_LONG_RECORDINGS},
    {"--log", "FILE", "keep the log in FILE, where it survives a crash (64M by default)",
     &file_type, FIELD(log_path), "ETFAST_LOG", .topic = ETF_TOPIC_LONG_RECORDINGS},
    {"--drain", "FILE", "move finished runs to numbered dumps as the recording goes on", &file_type,
     FIELD(drain_path), "ETFAST_DRAIN", .topic = ETF_TOPIC_LONG_RECORDINGS},
    {"--drain-file-size", "SIZE", "start the next drained dump before this size (default 2G)",
     &size_type, FIELD(drain_file_bytes), "ETFAST_DRAIN_FILE_SIZE",
     .topic = ETF_TOPIC_LONG_RECORDINGS},
    {"--capture-ops", "PATTERN", "log only these operators' values, such as 'conv*|addmm.out'",
     &name_type, FIELD(capture_operators), "ETFAST_CAPTURE_OPS", .topic = ETF_TOPIC_TENSORS},
    {"--capture-instructions", "A-B", "log only these instructions' values", &range_type,
     FIELD(capture_instructions), "ETFAST_CAPTURE_INSTRUCTIONS", .topic = ETF_TOPIC_TENSORS},
    {"--capture-runs", "A-B", "log only these runs' values", &range_type, FIELD(capture_runs),
     "ETFAST_CAPTURE_RUNS", .topic = ETF_TOPIC_TENSORS},
    {"--ordered-clock", "on|off", "wait for pending memory loads before reading a span's end time",
     ETF_CHOICE_TYPE("off|on"), FIELD(orders_clock), "ETFAST_ORDERED_CLOCK",
     .topic = ETF_TOPIC_RECORDING},
    {"--pal-clock", NULL, "read the runtime's clock for each span, not the CPU's counter",
     &etf_switch_type, FIELD(force_pal_clock), "ETFAST_PAL_CLOCK", .topic = ETF_TOPIC_RECORDING},
    {0}};

etf_status etf_recording_check(const etf_recording *recording, etf_error *error) {
  if (recording->keep_last && recording->drain_path)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "--drain keeps every run, so it cannot go with --keep-last");
  return ETF_OK;
}

static void ignore(etf_recording *recording, const char *variable, const etf_error *error,
                   etf_complaint *complain) {
  const size_t used = strlen(recording->ignored);
  snprintf(recording->ignored + used, sizeof recording->ignored - used, "%s%s", used ? ", " : "",
           variable);
  complain(variable, error->message);
}

void etf_recording_from_environment(etf_recording *recording, etf_complaint *complain) {
  etf_error error;
  for (const etf_option *option = etf_recording_options; option->flag; option++) {
    const char *text = getenv(option->variable);
    if (!text || !*text)
      continue;
    etf_recording changed = *recording; // A wrong value may have been stored in part.
    if (etf_option_set(option, text, &changed, &error) == ETF_OK)
      *recording = changed;
    else
      ignore(recording, option->variable, &error, complain);
  }
  // Of the two that contradict each other, the drain loses nothing.
  if (etf_recording_check(recording, &error) != ETF_OK) {
    recording->keep_last = 0;
    ignore(recording, "ETFAST_KEEP_LAST", &error, complain);
  }
}

etf_status etf_recording_apply(const etf_recording *recording, etf_recorder *recorder,
                               double tick_hz) {
  if (recording->overhead_percent > 0 && !recording->profile_every)
    etf_set_overhead(recorder, recording->overhead_percent);
  else
    etf_set_profile_every(recorder, recording->profile_every);
  etf_set_profiling_level(recorder,
                          recording->kernels_only ? ETF_PROFILE_KERNELS : ETF_PROFILE_ALL);
  etf_set_ordered_clock(recorder, recording->orders_clock);
  etf_set_skip_runs(recorder, recording->skip_runs);
  if (recording->slower_than_ns)
    etf_set_keep_slower_than(recorder,
                             (uint64_t)((double)recording->slower_than_ns * tick_hz / 1e9));
  etf_status status = etf_set_keep_last(recorder, recording->keep_last);
  const etf_capture_filter filter = {recording->capture_operators,
                                     recording->capture_instructions.first,
                                     recording->capture_instructions.end,
                                     recording->capture_runs.first, recording->capture_runs.end};
  if (status == ETF_OK)
    status = etf_set_capture_filter(recorder, &filter);
  return status == ETF_OK ? etf_set_label(recorder, recording->label) : status;
}

void etf_recording_explain(const etf_recording *recording, etf_status status, etf_error *error) {
  const char *cause = status == ETF_ERROR_IO ? strerror(errno) : etf_status_message(status);
  const char *log = recording->log_path, *drain = recording->drain_path;
  if (log && drain)
    etf_error_set(error, "cannot start recording to the log %s and the numbered dumps of %s: %s",
                  log, drain, cause);
  else if (log)
    etf_error_set(error, "cannot start recording to the log %s: %s", log, cause);
  else if (drain)
    etf_error_set(error, "cannot start recording to the numbered dumps of %s: %s", drain, cause);
  else
    etf_error_set(error, "cannot start recording: %s", cause);
}
