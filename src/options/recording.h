// The recording options, defined once for `etfast run`, `etfast record` and the environment.
#ifndef ETF_OPTIONS_RECORDING_H
#define ETF_OPTIONS_RECORDING_H

#include "options/option.h"

ETF_BEGIN_DECLS

// They fill in an etf_recording.
extern const etf_option etf_recording_options[];

// The stand-in library appends each dump to this file, for those who set it by hand.
#define ETF_OUTPUT_VARIABLE "ETFAST_OUTPUT"

// The rest are between `etfast record` and the stand-in.
// A folder that every process of the program can write to, even one that has given up root; and a
// second path to it, for one that may not enter the folders above it.
#define ETF_FOLDER_VARIABLE "ETFAST_FOLDER"
#define ETF_FOLDER_ALIAS_VARIABLE "ETFAST_FOLDER_ALIAS"
// In it: notes on how the stand-in fared, the file of options/tally.h, and the logs of tracers that
// may not make the files that they should.
#define ETF_NOTES_NAME "notes"
#define ETF_TALLY_NAME "tally"
#define ETF_REFUGE_NAME "all.log"
// The recording's id, in decimal.
#define ETF_RECORDING_VARIABLE "ETFAST_RECORDING"
// Set if `record` collects the logs: their name, unless --log gives one. A tracer's reset then
// leaves its runs in the file.
#define ETF_SPOOL_VARIABLE "ETFAST_SPOOL"
// Set if a method that is loaded without a tracer is to get one.
#define ETF_ADD_TRACERS_VARIABLE "ETFAST_ADD_TRACERS"

// A half-open range, as in etf_capture_filter.
typedef struct etf_capture_range {
  uint32_t first, end;
  bool is_given;
} etf_capture_range;

typedef struct etf_recording {
  uint32_t profile_every, skip_runs, keep_last;
  double overhead_percent; // It counts only without `profile_every`.
  uint64_t slower_than_ns, memory_limit_bytes, drain_file_bytes;
  const char *label, *log_path, *drain_path, *capture_operators;
  etf_capture_range capture_instructions, capture_runs;
  int kernels_only, orders_clock;
  bool force_pal_clock;
  char ignored[128]; // The variables whose values were wrong.
  char notes[1024];  // Lines of KEY=VALUE, each with its end.
} etf_recording;

// Someone who hunts a crash or a spike needs the operators of that very run.
static inline bool etf_recording_needs_every_run(const etf_recording *recording) {
  return recording->log_path || recording->slower_than_ns;
}

// Refuses options that contradict each other.
etf_status etf_recording_check(const etf_recording *recording, etf_error *error);

// Fills in the options whose variables are set. A wrong one is left out, and the others still
// count.
typedef void etf_complaint(const char *variable, const char *cause);
void etf_recording_from_environment(etf_recording *recording, etf_complaint *complain);

// Sets all that is not part of opening the recorder, whose clock has `tick_hz`.
etf_status etf_recording_apply(const etf_recording *recording, etf_recorder *recorder,
                               double tick_hz);

// Explains why a recorder with these options could not be opened. Reads errno.
void etf_recording_explain(const etf_recording *recording, etf_status status, etf_error *error);

ETF_END_DECLS

#endif
