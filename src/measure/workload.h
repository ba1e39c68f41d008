// How a model is to be run: the flags that `etfast run` and a diff of two models share.
#ifndef ETF_MEASURE_WORKLOAD_H
#define ETF_MEASURE_WORKLOAD_H

#include "measure/input_file.h"
#include "terminal/command_line.h"

ETF_BEGIN_DECLS

enum { ETF_MAX_LISTED_THREADS = 8 };

typedef struct etf_thread_counts {
  uint32_t items[ETF_MAX_LISTED_THREADS];
  size_t count; // 0 leaves the choice to ExecuTorch.
} etf_thread_counts;

typedef struct etf_workload {
  etf_paths methods, inputs, shapes, data, libraries;
  etf_input_files input_files; // The runner reads them.
  etf_optional_count warmup, test_case, prompt_tokens, new_tokens;
  etf_thread_counts threads;
  uint64_t interval_ns, cool_down_ns;
  const char *device, *cores;
  uint32_t side; // Of a diff.
  bool takes_all_methods, is_verbose, shows_inner_values;
  bool adds_other_methods; // To `forward`, which alone gets the inputs.
} etf_workload;

extern const etf_option etf_workload_options[];
extern const etf_option_type etf_seconds_type; // A double, above 0.
extern const etf_option_type etf_device_type;  // const char *

// Marks those of a list such as "0,4-7", among ETF_MAX_CORES. False if the text is no list.
bool etf_parse_cores(const char *text, bool *cores);

static inline bool etf_generates(const etf_workload *work) {
  return work->prompt_tokens.is_given || work->new_tokens.is_given;
}

// How long `run` measures, unless it is told how long or how often.
double etf_default_seconds(void);

// Fills in the defaults that depend on other flags, and dies if flags contradict each other.
void etf_workload_settle(etf_workload *work);

ETF_END_DECLS

#endif
