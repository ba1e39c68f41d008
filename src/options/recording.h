// The recording options, defined once for `etfast run`, `etfast record` and the environment.
#ifndef ETF_OPTIONS_RECORDING_H
#define ETF_OPTIONS_RECORDING_H

#include <etfast/reader.h>

ETF_BEGIN_DECLS

typedef struct etf_option {
  const char *flag;
  const char *value_name; // Null for a switch.
  const char *help;
  const char *variable; // The environment variable that carries it, if any.
} etf_option;

// Ends with a zeroed entry.
extern const etf_option etf_recording_options[];

// The stand-in library appends each dump to the first file, and notes on how it fared to the
// second.
#define ETF_OUTPUT_VARIABLE "ETFAST_OUTPUT"
#define ETF_NOTES_VARIABLE "ETFAST_NOTES"
// Tells the loader's hook where the stand-in library is.
#define ETF_STAND_IN_VARIABLE "ETFAST_STAND_IN"

typedef struct etf_recording {
  uint32_t profile_every, skip_runs, keep_last;
  uint64_t slower_than_ns, memory_limit_bytes, drain_file_bytes;
  const char *label, *log_path, *drain_path;
  bool force_pal_clock, has_filter;
  etf_capture_filter filter;
} etf_recording;

// `value_of` gives an option's text, which must outlive `recording`, or null. Options that are not
// given keep their values.
etf_status etf_recording_parse(etf_recording *recording,
                               const char *(*value_of)(const void *context,
                                                       const etf_option *option),
                               const void *context, etf_error *error);

// Sets all that is not part of opening the recorder, whose clock has `tick_hz`.
etf_status etf_recording_apply(const etf_recording *recording, etf_recorder *recorder,
                               double tick_hz);

// Explains why a recorder with these options could not be opened. Reads errno.
void etf_recording_explain(const etf_recording *recording, etf_status status, etf_error *error);

ETF_END_DECLS

#endif
